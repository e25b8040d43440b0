"""The names of fields: which hold only layout, and which are spellings of one relation."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

_LAYOUT = re.compile(
    r"""(?x)
    image|img|caption|photo(?!gr)|picture|screenshot|signature|thumb|footnote|pushpin|mapframe
    |(?:box|body|title|header|label|data|above|below|name|css)_?style
    |^(?:bg|text|title|header|border|ribbon|box|font|bar)_?colou?r|background
    |(?:^|_)(?:alt|logo|icon|map|px|upright|refs?|notes?|footer|header|embed|align|nocat|float
        |collapsed?|collapsible|border|legend|pronun\w*|ipa|audio|gallery|sound|padding)(?:_|$)
    |(?:logo|map|flag|seal|symbol|shield|cover|coat|icon|box)_?(?:size|width|link|alt)|^map[a-z]
    |^(?:name|lbl|width|module|references?|cover|coordinates|italic_title|display|above|below)$
    |^bild|unterschrift|^légende|^legend[ae]|^imagen|^imagem|^immagine|didascalia|^pie_de|^taille_
    |afbeelding|onderschrift|zdjęci|grafik[ai]|^podpis|obrázek|^popisek|^nom$|^nombre$|^nome$
    |зображ|изображ|^підпис|^подпись|^фото|логотип|^розмір|^размер|^ширина|^автограф|^примітки
    |^примечани|^мапа|^карта|вікісховище|викисклад|^ім.?я$|^имя$|^назва$|^название$
    |commons|magnitude|familycolor|^color_as|^ремарки|背景色|^色$|アイコン|見出し|大きさ
    |画像|写真|キャプション|脚注|注記|サイズ|^名前$|^名称$|图片|圖片|图像|圖像|그림|사진|^이름$
    """
)
# These label a picture or an address, unless they name a page.
_LABEL = re.compile(
    r"url|web_?site|homepage|^link$|imdb|_label$|(?:symbol|flag)_type|сайт|веб|^опис_|説明|サイト|リンク"
)
# A number that counts a field's repeats, unlike that of "km2", or of a code such as "iso639-1".
_NUMBER = re.compile(r"(?<![0-9])(?<!km)(?<!_m)(?<!cm)[ _-]?([0-9]{1,2})(?![0-9])")
_CODE = re.compile("[0-9]{3}|^(?:iso|icd|m)[ _-]?[0-9]")
_PICTURE = re.compile(r"(?i)(?:\[\[)?[^\[\]{}|\n]+\.(?:jpe?g|png|svg|gif|webp)(?:\|[^\[\]]*)?\]*")
_STEM = 4
_GAPS = re.compile(r"[\s_-]+")


@lru_cache(1 << 14)
def is_layout(field: str) -> bool:
    """Also true of what a slip in the markup has made a field's name."""
    plain = _GAPS.sub("_", _NUMBER.sub("", field)).strip("_")
    return bool(not plain or _LAYOUT.search(plain) or re.search(r"[\x00-\x1f{}<>\]|]|''", field))


@lru_cache(1 << 14)
def is_label(field: str) -> bool:
    return bool(_LABEL.search(_GAPS.sub("_", field)))


def beside_pictures(fields: Mapping[str, str]) -> set[str]:
    """In any language, a picture's caption and size follow it, under names that begin alike."""
    found, stem = set(), None
    for field, text in fields.items():
        if "." in text and _PICTURE.fullmatch(text):
            stem = field[:_STEM]
        elif stem and field.startswith(stem):
            found.add(field)
        elif text:
            stem = None
    return found


def name_relations(uses: Mapping[str, int]) -> dict[str, str]:
    """The relation of each field: its commonest spelling, without its number."""
    bare = {field: " ".join(_unnumbered(field).split()) for field in uses}
    spellings = Counter[str]()
    for field, count in uses.items():
        spellings[bare[field]] += count
    ranked = sorted(spellings, key=lambda name: (spellings[name], name))
    commonest = {_GAPS.sub("", name): name for name in ranked}
    return {field: commonest[_GAPS.sub("", name)] for field, name in bare.items()}


def _unnumbered(field: str) -> str:
    return field if _CODE.search(field) else _NUMBER.sub("", field).strip(" _-")
