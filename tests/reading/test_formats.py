"""GIS formats, archives, Parquet and SPSS files."""

import gzip
import json
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import geopandas
import numpy as np
import pandas as pd
import pyreadstat
import pytest
import shapely

from gsar.base.errors import GsarError, LimitError
from gsar.base.limits import limits
from gsar.reading import parse_times, read, read_all, read_baskets

NAMES = ["Café", "Straße", "Café"]
POINTS = [shapely.Point(1, 2), None, shapely.Point(3, 4)]
AREAS = [shapely.box(0, 0, 1, 1), None, shapely.box(2, 2, 3, 3)]


def layer(shapes=POINTS):
    return geopandas.GeoDataFrame({"Name": NAMES, "n": [1, 2, 3]}, geometry=shapes, crs=4326)


def zipped(path, folder):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(folder.rglob("*")):
            archive.write(file, file.relative_to(folder))
    return path


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in" / "deep").mkdir(parents=True)
    return tmp_path / "in"


WRITERS = {
    "a.shp": lambda frame, path: frame.to_file(path),
    "a.gpkg": lambda frame, path: frame.to_file(path),
    "a.geojson": lambda frame, path: frame.to_file(path),
    "a.gdb": lambda frame, path: frame.astype({"n": "int32"}).to_file(path, driver="OpenFileGDB"),
    "a.parquet": lambda frame, path: frame.to_parquet(path, write_covering_bbox=True),
    "native.parquet": lambda frame, path: frame.to_parquet(path, geometry_encoding="geoarrow"),
    "wkt.csv": lambda frame, path: frame.to_csv(path, index=False),
    "hex.csv": lambda frame, path: frame.to_wkb(hex=True).to_csv(path, index=False),
    "wkb.parquet": lambda frame, path: frame.to_wkb().to_parquet(path),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("shapes", [POINTS, AREAS])
def test_every_format_gives_the_same_table(folder, name, shapes):
    WRITERS[name](layer(shapes), folder / name)
    for path in (folder / name, zipped(folder.parent / "a.zip", folder)):
        table = read(path, columns=["NAME"], crs=4326, geometry="required")
        assert (table.frame.to_dict("list"), table.columns) == ({"Name": NAMES}, ["Name", "n"])
        assert shapely.equals(table.shapes.objects(), shapes).tolist() == [True, False, True]
        assert (table.shapes.geometry is None) == (shapes is POINTS)
        assert table.path == path
    bare = read(folder / name, columns=[], geometry="none")
    assert (bare.frame.shape, bare.shapes) == ((3, 0), None)


def test_nested_folders_and_zips(folder, tmp_path):
    layer().to_file(folder / "deep" / "crimes.shp")
    (folder / "readme.txt").write_text("notes")
    (folder / "deep" / "._crimes.shp").write_text("left by macOS")
    (tmp_path / "outer").mkdir()
    assert len(read(zipped(tmp_path / "outer" / "inner.zip", folder)).frame) == 3
    assert len(read(zipped(tmp_path / "outer.zip", tmp_path / "outer")).frame) == 3


@pytest.mark.parametrize("kind", ["zip", "gpkg", "gdb"])
def test_several_layers(folder, kind):
    path, driver = folder.parent / f"city.{kind}", "OpenFileGDB" if kind == "gdb" else None
    for name, length in [("roads", 1), ("parks", 3)]:
        frame = layer()[["geometry"]][:length]
        frame.to_file(folder / "deep" / f"{name}.shp" if kind == "zip" else path, layer=name, driver=driver)
    if kind == "zip":
        zipped(path, folder)
    with pytest.raises(GsarError, match=r"2 layers: .*'roads'.*layer="):
        read(path)
    with pytest.raises(GsarError, match="Did you mean 'parks'"):
        read(path, layer="prks")
    assert len(read(path, layer="PARKS").frame) == 3
    assert sorted(len(table.frame) for table in read_all(path, layer="*")) == [1, 3]
    assert [len(table.frame) for table in read_all(path, layer=["roads", "parks"])] == [1, 3]


def test_layers_of_one_name_are_told_apart_by_folder(folder):
    layer().to_file(folder / "a.shp")
    layer()[:1].to_file(folder / "deep" / "a.shp")
    assert [len(read(folder, layer=name).frame) for name in ("a.shp", "deep/a.shp")] == [3, 1]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_accents_with_no_cpg(folder, encoding):
    layer().rename(columns={"Name": "Né"}).to_file(folder / "a.shp", encoding=encoding)
    (folder / "a.cpg").unlink()
    assert read(folder / "a.shp").frame["Né"].tolist() == NAMES


def test_encoding_takes_effect_on_a_shapefile(folder):
    layer().assign(Name="Москва").to_file(folder / "a.shp", encoding="cp1251")
    (folder / "a.cpg").write_text("UTF-8")
    with pytest.raises(GsarError, match="encoding="):
        read(folder / "a.shp")
    assert read(folder / "a.shp", encoding="windows-1251").frame["Name"][0] == "Москва"


@pytest.mark.parametrize("part", ["a.shx", "a.dbf"])
def test_a_missing_part_is_named(folder, part):
    layer().to_file(folder / "a.shp")
    (folder / part).unlink()
    for path in (folder / "a.shp", zipped(folder.parent / "a.zip", folder)):
        with pytest.raises(GsarError, match=f"lacks {part}"):
            read(path)


@pytest.mark.parametrize("part", ["a.shp", "a.dbf", "a.gpkg", "a.geojson", "a.parquet"])
def test_a_file_cut_short_is_refused(folder, part):
    name = part.replace("dbf", "shp")
    WRITERS[name](pd.concat([layer()] * 50, ignore_index=True), folder / name)
    data = (folder / part).read_bytes()
    (folder / part).write_bytes(data[: len(data) // 2])
    with pytest.raises(GsarError, match="cannot be read"):
        read(folder / name)


def test_odd_characters_in_a_path(folder):
    layer().to_file(folder / "a.shp")
    odd = shutil.move(folder, folder.parent / "new! (copy); é?")
    assert read(odd / "a.shp").shapes.crs.to_epsg() == 4326


def test_clock_times_in_geojson_keep_their_offsets(folder):
    written = ["2015-01-02T23:30:00-08:00", "2015-07-03T23:30:00-07:00"]
    features = [{"type": "Feature", "properties": {"when": each}, "geometry": None} for each in written]
    (folder / "a.json").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    assert parse_times(read(folder / "a.json").frame["when"]).values.astype(str).tolist() == [
        each[:19] for each in written
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.shp", "<OGRVRTDataSource/>", "is not a .shp file"),
        ("a.vrt", "<OGRVRTDataSource/>", "format that gsar does not read"),
        (
            "a.json",
            '{"type": "FeatureCollection", "crs": {"type": "link"}, "features": []}',
            "fetches nothing",
        ),
        ("a.json", "[1, 2]", "not GeoJSON"),
        ("a.prj", "GEOGCS", "Pass a.shp"),
        ("a.zip", "PK\3\4 and no more", "cannot be read"),
        ("a.sav", "words", "cannot be read"),
    ],
)
def test_files_that_are_not_what_they_seem(folder, name, content, message):
    (folder / name).write_text(content)
    with pytest.raises(GsarError, match=message):
        read(folder / name)


def test_only_local_files(folder):
    for address in (f"file://{folder}/a.csv", "/vsimem/a.shp"):
        with pytest.raises(GsarError, match="not a local file"):
            read(address)
    with pytest.raises(GsarError, match="There is no file"):
        read(folder / "a.csv")


def test_a_zip_writes_nothing_outside_its_scratch_folder(folder):
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        archive.writestr(f"../../../..{folder}/escaped.csv", "a\n1\n")
    assert len(read(folder / "a.zip").frame) == 1
    assert not (folder / "escaped.csv").exists()


def test_the_limit_on_unpacked_bytes(folder, monkeypatch):
    monkeypatch.setattr(limits, "archive_bytes", 1000)
    (folder / "a.csv").write_text("a,b\n" + "1,2\n" * 1000)
    assert len(read(folder / "a.csv").frame) == 1000
    packed = [zipped(folder.parent / "a.zip", folder), folder / "a.csv.gz", folder / "a.xlsx"]
    packed[1].write_bytes(gzip.compress((folder / "a.csv").read_bytes()))
    pd.DataFrame({"a": range(1000)}).to_excel(packed[2])
    for path in packed:
        for reader in (read, read_baskets):
            with pytest.raises(LimitError, match="archive_bytes"):
                reader(path)


def test_a_huge_gzip_file_is_refused_from_its_start(folder):
    (folder / "a.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 2**20) * 200 + b"never reached" * 3_000_000)
    with pytest.raises(LimitError, match=r"unpack to \d{2},\d{3},\d{3},\d{3} bytes"):
        read(folder / "a.csv.gz")


def test_sav_labels_and_missing_values(folder):
    pyreadstat.write_sav(
        pd.DataFrame(
            {"size": [3.0, 1, 9], "age": [30.0, 99, 45], "kind": [1.0, 2, 1], "note": ["a", "", "b"]}
        ),
        folder / "a.sav",
        variable_value_labels={
            "size": {1: "small", 3: "large", 9: "refused"},
            "age": {99: "99 or older"},
            "kind": {1: "Theft"},
        },
        missing_ranges={"size": [9]},
        variable_measure={"size": "ordinal", "age": "scale", "kind": "nominal"},
    )
    frame = read(folder / "a.sav").frame
    assert frame["size"].dtype == pd.CategoricalDtype(["small", "large"], ordered=True)
    assert frame["size"].cat.codes.tolist() == [1, 0, -1]
    assert frame["age"].tolist() == [30, 99, 45]
    assert frame["kind"].tolist() == ["Theft", "2", "Theft"]
    assert frame["note"].isna().tolist() == [False, True, False]
    assert read(folder / "a.sav", columns=["KIND"], text=["kind"]).frame.to_dict("list") == {
        "kind": [1, 2, 1]
    }


def test_two_threads_at_once(folder):
    layer().to_file(folder / "a.shp")
    path = zipped(folder.parent / "a.zip", folder)
    with ThreadPoolExecutor(2) as pool:
        assert all(table.frame["Name"].tolist() == NAMES for table in pool.map(read, [path] * 6))


def test_every_awkward_real_file_opens_or_says_what_to_do(real):
    advice = {
        "blockgroups_multishapefile.zip": "layer='blockgroups'",
        "flowline_index_reprex.gpkg": "layer='reaches'",
        "latin1.shp": "lacks latin1.shx",
    }
    for path in sorted((real / "gis_files").iterdir()):
        if path.name in advice or path.suffix in (".shx", ".prj", ".cpg"):
            with pytest.raises(GsarError, match=advice.get(path.name, f"Pass {path.stem}.shp")):
                read(path)
        else:
            table = read(path)
            assert len(table.frame) > 0
            assert (table.shapes is None) == (path.suffix == ".dbf" or path.stem == "nospatial")
    assert read(real / "gis_files" / "latin1.dbf").frame["Name"][0] == "Ñandú"


def test_real_files_agree_with_geopandas(real):
    for path in (real / "spokane" / "TrafficFlow.shp", real / "snow" / "SohoPeople.shp"):
        table, expected = read(path), geopandas.read_file(path)
        assert shapely.equals_exact(table.shapes.objects(), np.asarray(expected.geometry.array)).all()
        assert table.shapes.crs == expected.crs
    assert (
        sum(len(each.frame) for each in read_all(real / "san_francisco/crimes_2012.zip", layer="*")) == 13_472
    )
