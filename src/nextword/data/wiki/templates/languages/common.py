"""Templates that most wikis have copied from the English one, and MediaWiki's own functions."""

QUOTATION = "<blockquote>${text|quote|quotetext|content|1}</blockquote>"

TABLE = {
    "<silent>": """
        sfn, sfnp, sfnm, sfnmp, sfnb, sfn-*, harv, harvcol, r, rp, ref, ref label, ref+, refn, efn
        efn-*, efn2, cref, cref2, note, note label, notetag, reftag, refnest, rpp, reference page
        #tag:, inflation-fn, inflation/fn, gr, ref-*, webarchive, wayback, cbignore
        citation needed, cn, fact, facts, citeneeded, cite needed, * needed, * inline, *-inline
        clarify, clarifyme, explain, vague, dubious, when, when?, who, who?, whom, whom?, which
        which?, where, where?, why, why?, how, how?, what, what?, by whom, by whom?, from whom?
        according to whom, according to whom?, who says, says who, like whom?, how many, how often
        failed verification, verify source, verify credibility, not in citation, not in source
        not in citation given, not verified in body, better source, unreliable *, unreliable source?
        self-published source, dead link, dead url, broken link, or, qn, full, pn, page?, sic?
        page number missing, request quotation, quote without source, need quotation, specify
        update after, needs update, weasel word, peacock term, editorializing, editorialising
        examples, quantify, definition, elucidate, ambiguous, contradictory, dn, citation not found
        subscription required, registration required, open access, closed access, free access
        anchor, anchors, shy, zwsp, zwj, zwnj, wbr, wj, lrm, rlm, void, ^, nowrap begin, nowrap end
        flagicon, flag icon, flagdeco, flagicon image, increase, decrease, steady, extinct, kia
        post-nominals, post-nominals/*, postnominals, postnom, in lang, * icon, pdf, see below
        see above, crossreference, crossref, xref, defaultsort:, displaytitle:, short description
        use * dates, use * english, engvarb, italic title, lowercase, lowercase title, pp, pp-*
        good article, featured article, link fa, link ga, qualify evidence, hwe, hyphenated word end
    """,
    "<infobox>": """
        infobox*, * infobox, taxobox, speciesbox, automatic taxobox, chembox, drugbox, geobox
    """,
    "<block>": """
        * sidebar, sidebar *, navbox*, main, main article, further, see also, seealso, details
        about, for, redirect, other uses, otheruses, distinguish, hatnote, toc*, clear, clr, -
        clear left, clear right, paragraph break, pb, reflist, notelist, refbegin, refend, legend
        multiple image, wide image, listen, portal, commons, commons category, commonscat
        wiktionary, wikiquote, wikisource, *-stub, stub, authority control, quote box, rquote
        unreferenced*, refimprove*, more citations needed*, multiple issues, cleanup*, expand *
        update, div col, div col end, col-*, location map*, bar box, weather box, disambiguation
        sister project links
    """,
    "<aside>": """
        ipac-*, ipa-*, ipa2, respell, pronunciation, pron-en, pronounced, pronounce, enpr, audio-*
        ipa audio, audio
    """,
    "<phonetic>": "ipa",
    "<drop>": "math, tmath, numblk, chem2, sqrt, radic, #expr:, #if:, #switch:, #time:, #invoke:",
    "<measure>": "convert, cvt",
    "<quantity>": "val",
    "${1:number}": "formatnum:, nts, num, number table sorting, commas, format price",
    "${1:lower}": "lc:",
    "${1:upper}": "uc:",
    "$page": "pagename, pagenamebase, basepagename, fullpagename",
    "${text|2}": "lang, langx, rtl-lang, script, color, colour, langi, wikt-lang, wt",
    "${text|1}": """
        lang-*, script/*, nowrap, nobr, nobreak, avoid wrap, small, smaller, big, larger, large
        smallcaps, small caps, sc, nocaps, em, strong, noitalic, nobold, italics correction, var
        mvar, varserif, mono, code, kbd, samp, underline, u, abbr, abbrlink, tooltip, unicode, iast
        pie, nastaliq, nq, polytonic, not a typo, notatypo, typo, proper name, as written, vanchor
        visible anchor, citation needed span, clarify span, cn span, cns, key press, keypress, key
        vr, gph, sub, center, linktext, hebrew, nihongo2, nihongo foot, date, text, serif
    """,
    "${text|last}": "transl, transliteration, tlit, resize, font color, fontcolor, sort, font",
    "${lt|1}": "ill, interlanguage link, interlanguage link multi, illm",
    "${2|1}": "w, wikt, linkwikt, ipalink, ipa link",
    "${name|1}": "flag, flagcountry, flagu",
    "$1 $2": "sortname",
    "$joined": "chem",
    "${hide:flag}$joined || $joined [sic] || [sic]": "sic",
    "$1 ($2, $3) || $1 ($2) || $3 ($2) || ${1|2}": "nihongo",
    "$3 ($2) || $1": "nihongo3",
    "${c|s|t|zh|1} || $p": "zh, lang-zh, chinese",
    "${hangul|1}": "korean",
    QUOTATION: """
        blockquote, quote, quotation, cquote, bquote, block quote, centered pull quote, quote frame
        block indent
    """,
    "<poem>${text|quote|1}</poem>": "poem quote, poemquote, ppoem",
    # Wikisource's: an initial letter, and a word that is broken across two pages.
    "$1": "dropinitial, drop initial, largeinitial",
    "$2": "hws, hyphenated word start",
    "$1 $2/$3 || $1/$2 || 1/$1": "frac, sfrac, fraction",
    "×10<sup>$1</sup>": "e, x10^",
    "10<sup>$1</sup>": "10^",
    "<sup>$1</sup>": "sup, smallsup",
    "⟨$1⟩": "angbr, angle bracket, angbr ipa, grapheme",
    "[$1]": "ipablink, bracket",
    "/$1/": "ipaslink",
    "ISBN $1": "isbn",
    "US$$${1:number}": "us$, usd, us dollar",
    "A$$${1:number}": "aud, a$, au$",
    "CA$$${1:number}": "cad, ca$, c$",
    "£${1:number}": "gbp",
    "€${1:number}": "euro, eur, €",
    "¥${1:number}": "jpy, yen, cny",
    "₹${1:number} || ₹": "inr, indian rupee",
    "&nbsp;": "nbsp, nbs, spaces, space, sp, thinsp, thin space, hair space, hairsp, nnbsp, br",
    "–": "ndash, en dash, endash, –",
    "—": "mdash, em dash, emdash, mdashb, —, --",
    "&nbsp;–&nbsp;": "snd, spnd, snds, spaced ndash, spaced en dash, sndash, dash",
    "&nbsp;·&nbsp;": "·, dot, middot, •, bull",
    "-": "nbhyph, nbh, hyphen",
    "&#39;": "', `, -', '-, okina",
    "&#39;s": "'s, `s",
    '&#39;"': """'", ' ", single double, single+double""",
    '"&#39;': """"', " ', double single, double+single""",
    '"': '-", "-',
    "&#61;": "=",
    "&#124;": "!, pipe",
    "&#91;": "!(",
    "&#93;": ")!",
    "−": "minus",
    "×": "times",
    "π": "pi",
    "°": "degree, deg",
    "...": "ellipsis, ...",
    "♭": "flat",
    "♯": "sharp",
}
