"""What is measured for the report: `scores:` in `params.yaml`."""

from nextword.base.settings import BaseSettings


class Settings(BaseSettings):
    # Files of rated word pairs or analogies, beside the English sets that gensim ships.
    word_sets: tuple[str, ...] = ()
    # Texts after which the report shows each model's predictions. With none, some test text.
    prompts: tuple[str, ...] = ()
    # Whether to draw a map of the words. With none, only for the best vectors of the run.
    map: bool | None = None
    # Whether to measure the keystrokes that each language model saves.
    typing: bool = False
