"""What the pages say of each kind of model, and of where its data came from."""

import re
from collections.abc import Mapping
from typing import Any

KINDS = {
    "ngram": "counts which words followed the last few words in training.",
    "merge": "joins several n-gram models into one.",
    "prune": "is an n-gram model that keeps only the n-grams that matter most.",
    "distill": "is an n-gram model that has learnt to imitate a better model.",
    "imported": "was made elsewhere.",
    "nplm": "feeds the vectors of the last few words to a small network (Bengio et al. 2003).",
    "lbl": "predicts the next word's vector from a weighted sum of the last few.",
    "hlbl": "is a log-bilinear model that reaches each word by yes-or-no choices down a tree.",
    "serial": "lets a network reorder a shortlist of words from an n-gram model.",
    "lstm": "is a recurrent network, which carries a memory through the whole document.",
    "transformer": "is a network that looks back at the earlier words that matter to the next.",
    "mix": "averages other models, and may favour words that it has just read.",
    "window": "learns word vectors by telling real stretches of text from corrupted ones.",
    "skipgram": "learns word vectors by predicting the words around each word.",
    "family-net": "is the network of Hinton (1986), which learns a few features for each entity.",
    "complex": "gives each entity and relation a vector of complex numbers.",
    "rules": "finds paths of relations that usually imply another relation.",
    "path-net": "is a network that follows paths outward from the entity that it is asked about.",
    "plausibility": "weighs other models' evidence that a whole triple is true.",
    "triple-mix": "joins the scores of other models of triples.",
}

_PROJECTS = "wiktionary|wikisource|wikibooks|wikiquote|wikinews|wikivoyage|wikiversity"


def name_wiki(origin: Mapping[str, Any]) -> str:
    """The database `enwiki` is "the English Wikipedia". Other wikis go by their sites' names."""
    from babel import Locale

    database, languages = origin.get("wiki") or "", Locale("en").languages
    match = re.fullmatch(rf"([a-z_]+?)(wiki|{_PROJECTS})", database)
    if match and (
        language := "Simple English" if match[1] == "simple" else languages.get(match[1])
    ):
        return f"the {language} {'Wikipedia' if match[2] == 'wiki' else match[2].title()}"
    name = origin.get("site") or database
    return f"the wiki “{name}”" if name else "a MediaWiki dump"
