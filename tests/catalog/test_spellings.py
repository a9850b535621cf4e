import pytest

from comparand.catalog.spellings import sounds_like


@pytest.mark.parametrize(
    ("name", "other", "alike"),
    [
        ("Bupbocks", "Bopbox", False),
        ("Bopbux", "Bopbox", True),
        ("Toonelly", "Tunely", False),
        ("Zentorra", "Zintara", True),
    ],
)
def test_only_names_with_the_same_four_consonants_or_more_sound_alike(name, other, alike):
    assert sounds_like(name, other) is alike
