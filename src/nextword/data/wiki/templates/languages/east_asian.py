"""Chinese, Japanese and Korean."""

from nextword.data.wiki.templates.calls import Conventions

_YEAR_FIRST = "$1年${2:day}月${3:day}日 || $1年${2:day}月 || $1年"
_DATES = "birth date, death date, start date, end date, birth date and age, death date and age"

_CHINESE = {
    "<silent>": """
        noteta, ta, 全局僻字, 地區用詞, 地区用词, 註, 注, 備註, 备注, notetag, 失效链接, 失效連結
        查证请求, 查證請求, 需要更新, 需要解释, 页码请求, 何时, 何時, 谁, 誰, 哪個, 哪个
    """,
    "$1 || <silent>": """
        fact, citation needed, cn, 来源请求, 來源請求, 請求來源, 请求来源, 原创研究?, 原創研究?
    """,
    "<block>": "参见, 參見, 主条目, 主條目, 消歧义, 消歧義, *小作品",
    "<infobox>": "*信息框, *資訊框",
    "${3|1}": "le, lj, link-*, ilh, internal link helper/*",
    "${4|3|2}": "tsl, translink",
    "$1": """
        僻字, 專, 专, 書, ruby, ruby-*, jpn, 日文, 标音, 標音, 注音, 按, lang-en-short, 楷體, 楷体
    """,
    "$1$2－$3$4 || $1$2－$4 || $2－$3$4 || $2－$4 || $1$2－ || $2－": "bd",
    "$1（$2） || ${1|2}": "nihongo",
    "約$1 || 約": "circa, c.",
    f"截至{_YEAR_FIRST.replace('|| ', '|| 截至')}": "as of",
    _YEAR_FIRST: _DATES,
    "《$1》": "书名, 書名",
}

_JAPANESE = {
    "<silent>": """
        要出典, 要検証, 要ページ番号, 要曖昧さ回避, 要説明, 要高次出典, 要追加記述, 要更新, 要校閲
        いつ, いつ頃, 誰, 誰2, だれ, どこ, どれ, 何, なぜ, 疑問点, 出典無効, 信頼性要検証
        リンク切れ, 独自研究?, 訳語疑問点, 注, 注釈, 脚注ヘルプ, 没年齢, 要出典*学
    """,
    "<infobox>": "基礎情報*",
    "<block>": """
        複数の問題, 出典の明記, 独自研究, 節スタブ, 混同, 参照方法, 観点, 正確性, 更新
    """,
    "<aside>": "ipa2, ピン音, 発音*",
    "$1": """
        *範囲, ilq, 要追加記述範囲, jis2004フォント, jis90フォント, 補助漢字フォント, 拡張漢字, ruby
        ルビ, 読み, en, fr, de, la, el, es, it, pt, ru, nl, ko, ar, sv, pl, fi, 簡体字, 繁体字
        下げ核, 高線, 傍点, 圏点, 太字, 小文字, pdflink, 旧字体, 全角, 和暦
    """,
    "${label|1}": "仮リンク, ill2, ill, illm",
    "$1（$2、$3） || $1（$2） || $1": "読み仮名, 読み仮名 ruby不使用, 読み仮名 ruby使用",
    _YEAR_FIRST: f"{_DATES}, 生年月日と年齢, 死亡年月日と没年齢, 生年月日",
    "<blockquote>$1</blockquote>": "引用",
}

_KOREAN = {
    "<silent>": "출처, 출처 필요, 언제, 누가, 깨진 링크, 웨이백, 각주, 내용주, 모호",
    "<infobox>": "* 정보",
    "<block>": "본문, 참고, 다른 뜻*, 토막글",
    "$2": "llang",
    "$1": "한자, 루비, 임시링크",
    "$1년 ${2:day}월 ${3:day}일 || $1년": f"{_DATES}, 출생일, 출생일과 나이, 사망일과 나이",
}

TABLES = {"zh": _CHINESE, "ja": _JAPANESE, "ko": _KOREAN}
CONVENTIONS = dict.fromkeys(TABLES, Conventions(thousands_mark=","))
