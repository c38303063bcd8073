import pytest


@pytest.fixture
def treebank(tmp_path):
    """Save sentences of form/lemma/TAG tokens as CoNLL-U, and return the path."""

    def save(*sentences, name="talk.conllu"):
        lines = []
        for sentence in sentences:
            tokens = enumerate(sentence.split(), 1)
            lines += ["\t".join([str(n), *token.split("/"), *"______"]) for n, token in tokens]
            lines.append("")
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
        return tmp_path / name

    return save
