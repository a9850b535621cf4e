import pytest

from comparand import Catalog, InputError

CATALOG = Catalog(
    {"Tunely": [], "Tunely Live": ["TL"], "BopBox": [], "Škoda": [], "星河": ["Nova15"], "Deeper": [], "Zenta": []},
    {"Tunely": ["Tunely", "Tunely Live"]},
    {"ads": ["ads", "广告"]},
)


def test_a_saved_catalog_loads_unchanged(tmp_path):
    CATALOG.save(tmp_path / "catalog.toml")
    assert Catalog.load(tmp_path / "catalog.toml") == CATALOG


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"[products]\nBop Box = []", "not valid TOML"),
        (b'[products]\nA1 = "x"', "must be a list of strings"),
        (b'[products]\nA1 = ["b-1"]\nB1 = []', "names both A1 and B1"),
        (b'[families]\nF = ["A1"]', "not under"),
        (b"[product]\nA1 = []", "'product' outside"),
        (b"format_version = 2", "format version 2"),
        (b'[products]\n"!" = []', "no letter or digit"),
        (b'[products]\n"\xe9" = []', "not UTF-8"),
        (b"a = " + b"[" * 100_000, "not valid TOML"),
    ],
    ids=range(9),
)
def test_a_bad_catalog_is_refused_with_its_name_and_the_cause(tmp_path, content, cause):
    (tmp_path / "bad.toml").write_bytes(content)
    with pytest.raises(InputError, match=rf"bad\.toml.*{cause}"):
        Catalog.load(tmp_path / "bad.toml")


@pytest.mark.parametrize("products", [["Tunely"], {"Tunely": "TL"}, {"Tunely": [7]}, {7: []}, None])
def test_the_constructor_refuses_a_wrong_table(products):
    with pytest.raises(InputError, match=r"\[products\] must be"):
        Catalog(products)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_catalog_opens_as_notepad_or_powershell_saves_it(tmp_path, encoding):
    (tmp_path / "c.toml").write_bytes('\ufeff[products]\r\n"苹果" = ["Café"]\r\n'.encode(encoding))
    assert Catalog.load(tmp_path / "c.toml").products == {"苹果": ("Café",)}
