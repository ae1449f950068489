import pytest
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from proofmill.reading.validation import first_invalid_key


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(pattern=r"\S")
    size: int = Field(1, ge=1)


class Whole(BaseModel):
    parts: list[Part] = Field(min_length=1)
    pair: list[int] = Field([1, 2], min_length=2)


@pytest.mark.parametrize(
    ("document", "language", "path", "message"),
    [
        ({}, "JSON", "parts", "this key is required; add it."),
        ({"parts": []}, "JSON", "parts", "the list is empty; give at least one entry."),
        ({"parts": [{"name": "a"}], "pair": [1]}, "JSON", "pair", "at least 2 items"),
        ({"parts": "a"}, "JSON", "parts", "write a list"),
        ({"parts": [{"nmae": "a"}]}, "TOML", "parts[0].nmae", "unknown key. Did you mean 'name'?"),
        ({"parts": [{"name": " "}]}, "JSON", "parts[0].name", "it is empty; fill it in."),
        ({"parts": [{"name": "a", "size": 0}]}, "JSON", "parts[0].size", "should be greater"),
        ({"parts": [1]}, "TOML", "parts[0]", "write a table, such as { name = … }."),
        (1, "JSON", "", "write an object"),
    ],
)
def test_the_key_and_the_fix_are_named(document, language, path, message):
    with pytest.raises(ValidationError) as caught:
        Whole.model_validate(document)
    invalid = first_invalid_key(caught.value, Whole, language)
    assert invalid.path == path
    assert message in invalid.message
