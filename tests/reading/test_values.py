from proofmill.reading.records import read_records
from proofmill.reading.sources import SourceFile


def test_separate_accents_are_joined_and_other_characters_are_kept(tmp_path):
    path = tmp_path / "saved.jsonl"
    path.write_text(r'{"text": "Zoe\u0308 \u3066\u3099 \ufa19 \u2126", "points": ["e\u0301"]}')
    [record], _ = read_records(SourceFile(path, path.name), {"text": ()}, ["text"])
    assert record.fields == {"text": "Zo\u00eb \u3067 \ufa19 \u2126", "points": ["\u00e9"]}
