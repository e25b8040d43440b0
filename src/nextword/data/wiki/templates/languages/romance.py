"""French, Spanish, Italian and Portuguese."""

from nextword.data.wiki.templates.calls import Conventions

_FRENCH = {
    "<silent>": """
        ,, note, référence à confirmer, lien brisé, lien archive, ancre, quand, qui, quoi, où
        lequel, laquelle, lesquels, pourquoi, comment, combien, en, de, es, it, drapeau, pdf
    """,
    "$1 || <silent>": """
        refnec, référence nécessaire, refsou, référence souhaitée, refins, référence insuffisante
        pas clair, non neutre, précision nécessaire, citation nécessaire, passage évasif, style
    """,
    "<block>": """
        article détaillé, article connexe, voir homonymes, ébauche, portail, palette*, références
        à sourcer, section à sourcer, section vide ou incomplète, confusion, loupe
    """,
    "<aside>": "msapi, api-*, prononciation, prononciation api, son",
    "<phonetic>": "api",
    "<quantity>": "unité, unité/2, nombre, nb, nbr",
    "<date>": """
        date, date-, date de naissance, date de naissance-, date de décès, date de décès-
        date sport
    """,
    "$all": "date républicaine",
    "${texte|last}": "langue, lang",
    "$texte || ${fr|1|trad:title}": "lien",
    "$1": "abréviation, abréviation discrète, petites capitales, pc, petit, souligner",
    "$1 ($2) || $1": "japonais",
    "— $1 —": "incise",
    "« $1 »": 'citation, ", cita',
    "« $2 »": "citation étrangère",
    "<blockquote>$1</blockquote>": "citation bloc",
    "$1$2 siècle || ${1}e siècle": "s, s-, siècle",
    "$1$2 siècle av. J.-C. || ${1}e siècle av. J.-C.": "-s, -s-",
    "$1$2 $3 $4$5 siècles || ${1}e $2 ${3}e siècles": "sp, sp-",
    "${1}$2 et $3$4 siècles || ${1}e et ${2}e siècles": "s2, s2-",
    "$0 $1 || $0": """
        1er, 1re, 1ère, [0-9]e, [0-9][0-9]e, [0-9][0-9][0-9]e, ier, ire, [ivx]e, [ivx][ivx]e
        [ivx][ivx][ivx]e, [ivx][ivx][ivx][ivx]e, xviiie, [ivx]*e siècle, ier siècle, mme, mlle, mgr
        dr, ii, iii, iv, vi, vii, viii, ix, xi, xii, xiii, xiv, xv, xvi, xvii, xviii, etc.
    """,
    "$1 || e": "e, exp",
    "er": "er",
    "re": "re",
    "n° $1 || n°": "n°, numéro, no, numéro avec majuscule",
    "p. $1 || p.": "p.",
    "$1 av. J.-C. || av. J.-C.": "av jc, avjc",
    "$1 apr. J.-C. || apr. J.-C.": "ap jc, apjc",
    "$1 h $2 || $1 h": "heure, heures",
    "${1:number} €": "euro, euros",
    "${1:number} °C": "tmp, température",
    "${1:regnal} $2 || ${1:title}": "noble, souverain3",
    "${1:regnal}": "noble-, souverain2, souverain-",
    "$1 $2 || ${1:regnal}": "monarque, souverain",
}
_SPANISH = {
    "<silent>": """
        harvnp, refn, cita requerida, cr, demostrar, sin referencias, aclarar, cuál
        cuándo, quién, dónde, enlace roto, bandera, ancla, nota
    """,
    "<infobox>": "ficha de *",
    "<block>": """
        ap, vt, artículo principal, véase también, otros usos, referencias, listaref
        control de autoridades, redirige aquí
    """,
    "<aside>": "pronunciación, afi-*",
    "<phonetic>": "afi",
    "<quantity>": "unidad",
    "<measure>": "convertir",
    "$1": "versalita, versalitas, pc, nobr, abreviatura",
    "$1 || &nbsp;": "esd",
    "${1:day} de ${2:month} de $3 || ${1:day} de ${2:month} || $all": "fecha, fecha de inicio",
    "siglo ${1:upper}": "siglo",
    "$1 a. C. || a. C.": "ac",
    "$1 d. C. || d. C.": "dc",
    "c. $1 || c.": "circa",
    "<blockquote>${cita|texto|1}</blockquote>": "cita",
}
_ITALIAN = {
    "<silent>": "efn, collegamento interrotto, bandiera, ancora, nota",
    "$1 || <silent>": "citazione necessaria, senza fonte, cn, sf, chiarire",
    "<block>": "vedi anche, nota disambigua, f, s, w, portale, interprogetto",
    "<quantity>": "m",
    "$1": "maiuscoletto, tutto attaccato, ta",
    "${testo|2}": "lang",
    "<date>": "data",
    "<blockquote>$1</blockquote>": "citazione, quote",
}
_PORTUGUESE = {
    "<silent>": """
        carece de fontes, carece de fontes?, nota de rodapé, harvref, ligação inativa, quem, quando
    """,
    "<block>": "info/*, artigo principal, ap, vt, ver também, ver desambig, referências",
    "<phonetic>": "afi",
    "<measure>": "converter",
    "${1:number} $2 || ${1:number}": "fmtn",
    "$1": "ilc",
    "$2": "langx, língua com nome",
    "século $1": "séc",
    "$1 a.C. || a.C.": "ac",
    "$1 d.C. || d.C.": "dc",
    "${1:day} de ${2:month} de $3": "dtlink, dtext, dni, morte, nascimento",
    "<blockquote>$1</blockquote>": "citação2",
    '"$1"': "citação",
}

_MONTHS = {
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "es": """
        enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
    """,
    "it": """
        gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre
        dicembre
    """,
    "pt": """
        janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro
    """,
}

TABLES = {"fr": _FRENCH, "es": _SPANISH, "it": _ITALIAN, "pt": _PORTUGUESE}
_BEFORE_CHRIST = {"fr": "av. J.-C.", "es": "a. C.", "it": "a.C.", "pt": "a.C."}
CONVENTIONS = {
    code: Conventions(tuple(names.split()), ",", before_christ=_BEFORE_CHRIST[code])
    for code, names in _MONTHS.items()
}
