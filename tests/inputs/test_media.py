import io
import shutil

import numpy as np
import polars as pl
import pytest
from PIL import Image

from fullcycle.data.collection import collect
from fullcycle.data.sources import read
from fullcycle.inputs import decoding
from fullcycle.inputs.audio import Audio
from fullcycle.inputs.decoding import UnreadableError, read_image
from fullcycle.params.data import Data
from fullcycle.params.train import Train
from fullcycle.schema.columns import Column
from tests.examples import png, tone, wav, write_rows
from tests.projects import Project

GREY = np.add.outer(np.arange(30) * 5, np.arange(20) * 4).astype(np.uint8)


def saved(picture, kind, **options):
    picture.save(stream := io.BytesIO(), kind, **options)
    return stream.getvalue()


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(Image.fromarray(np.rot90(GREY)), "JPEG", exif=exif, quality=98)


@pytest.mark.parametrize(
    "content",
    [
        saved(Image.fromarray(GREY).convert("P"), "GIF"),
        saved(Image.fromarray(GREY).convert("RGBA"), "PNG"),
        saved(Image.fromarray(GREY).convert("CMYK"), "JPEG", quality=98),
        saved(Image.fromarray(GREY.astype(np.uint16) * 257), "PNG"),
        saved(Image.fromarray(GREY.astype(np.float32) / 255), "TIFF"),
        turned(),
    ],
    ids=["palette", "alpha", "cmyk", "16-bit", "float", "exif"],
)
def test_one_picture_however_it_is_saved(content):
    np.testing.assert_allclose(np.asarray(read_image(content).convert("L")), GREY, atol=4)


def test_transparency_is_white():
    assert np.asarray(read_image(png(np.zeros((4, 4, 4), np.uint8)))).min() == 255


def test_a_huge_picture_is_refused_before_it_is_decoded(monkeypatch):
    monkeypatch.setattr(decoding, "MOST_PIXELS", 100)
    with pytest.raises(UnreadableError, match="pixels"):
        read_image(png(GREY))


def test_one_sound_at_any_rate_and_channel_count():
    stereo = np.column_stack([tone(440, 44_100)] * 2)
    rows = pl.DataFrame({"audio": [wav(tone(440)), wav(stereo, 44_100), wav(tone(900))]})
    fitted = Audio.fit(rows[:1], [Column(name="audio", kind="audio")], Train())
    plain, resampled, other = fitted.encode(rows)["series"]
    assert np.abs(plain - resampled).mean() < 0.02 < 0.2 < np.abs(plain - other).mean()


@pytest.fixture
def pets(tmp_path):
    for number in range(12):
        path = tmp_path / "pets" / ["cat", "dog"][number % 2] / f"{number}.PNG"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(png(GREY + number))
    (tmp_path / "pets/cat/broken.jpg").write_bytes(b"not a picture")
    for stray in (".DS_Store", "dog/._1.PNG", "dog/Thumbs.db", "LICENSE.txt"):
        (tmp_path / "pets" / stray).write_bytes(b"\0")
    return tmp_path / "pets"


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_class_folders_are_read_loose_or_packed(pets, packing):
    source = shutil.make_archive(pets, packing, pets.parent, "pets") if packing else str(pets)
    found = collect(Data(source=source), pets.parent, pets.parent / "contract.json")
    assert found.report.classes == {"cat": 6, "dog": 6}
    assert [column.name for column in found.schema.features] == ["image"]
    assert [name.endswith("cat/broken.jpg") for name in found.report.skipped_files] == [True]


@pytest.mark.parametrize(
    "folders",
    [
        ["bus", "train"],
        ["valid", "invalid"],
        ["all/seg_train/bus", "all/seg_test/train"],
        ["bus/2020", "train/2021"],
    ],
)
def test_a_class_is_told_from_a_side_of_the_split(tmp_path, folders):
    for folder in folders:
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "1.png").write_bytes(png(GREY))
    assert set(read(str(tmp_path))["label"]) in ({"bus", "train"}, {"valid", "invalid"})


def test_a_table_of_paths_keeps_its_metadata_from_the_model(pets):
    files = [path.relative_to(pets).as_posix() for path in sorted(pets.glob("*/[0-9]*"))]
    table = pl.DataFrame(
        {"file": [*files, "gone.png"], "kind": ["a", "b"] * 6 + ["a"], "camera": 7}
    )
    table.write_csv(pets / "metadata.csv")
    found = collect(Data(source=str(pets), target=["kind"]), pets, pets / "contract.json")
    assert found.rows["path"].to_list() == files
    assert [column.name for column in found.schema.features] == ["image"]
    assert found.report.skipped_files == {"gone.png": "there is no such file"}


def test_a_large_photo_is_stored_as_the_loader_sees_it(tmp_path):
    original = png(np.random.default_rng(0).integers(255, size=(600, 800, 3), dtype=np.uint8))
    (tmp_path / "photo.png").write_bytes(original)
    (stored,) = read(str(tmp_path / "photo.png"))["image"]
    assert len(stored) < len(original) / 4
    assert read_image(stored).tobytes() == read_image(original).tobytes()


def test_a_changed_file_is_noticed_behind_an_unchanged_table(tmp_path):
    project = Project.init(tmp_path / "p", write_rows(tmp_path / "rows", "image", "binary", 60))
    project.run_stages("collect", "collect")
    (tmp_path / "rows/0.png").write_bytes(png(GREY))
    project.run_stages("collect")
    assert pl.read_parquet(project.workspace.snapshot)["image"][0] == png(GREY)
