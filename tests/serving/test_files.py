import base64
import io

import numpy as np
import polars as pl
import pytest
from PIL import Image

from tests.projects import Project
from tests.serving.servers import predict, serving


def picture(shade, seed=0):
    pixels = np.random.default_rng(seed).normal(shade, 20, (12, 12)).clip(0, 255)
    Image.fromarray(pixels.astype(np.uint8)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    root = tmp_path_factory.mktemp("pictures")
    for name, shade in {"dark": 60, "light": 190}.items():
        (root / "data" / name).mkdir(parents=True)
        for seed in range(80):
            (root / "data" / name / f"{seed}.png").write_bytes(picture(shade, seed))
    options = ["--effort", "fast", "--set", "train.models=linear"]
    return Project.init(root, root / "data", *options).run_stages()


def test_files_come_as_uploads_or_base64_and_never_by_name(pictures):
    dark, light = picture(60), picture(190)
    encoded = base64.b64encode(light).decode()
    with serving(pictures.root) as client:
        answers = predict(client, files=[("file", dark), ("file", light)])
        answers += predict(client, content=dark, headers={"content-type": "image/png"})
        answers += predict(client, [{"image": encoded}, {"image": f"data:;base64,{encoded}"}])
        assert [each["prediction"][0] for each in answers] == list("dldll")

        for named in (pictures.root / "data/dark/0.png", f"{client.base_url}/health", "abcd"):
            refused = client.post("/predict", json=[{"image": encoded}, {"image": str(named)}])
            assert refused.status_code == 422 and "Row 2, column 'image'" in refused.text
        huge = b"P5 20000 20000 255 "
        assert "pixels" in client.post("/predict", files={"file": huge}).text
        assert client.get("/openapi.json").status_code == 200


def test_a_folder_is_scored_with_its_paths(pictures):
    (folder := pictures.root / "new").mkdir()
    for name, content in {"a": picture(60), "b": b"broken", "c": picture(190)}.items():
        (folder / f"{name}.png").write_bytes(content)
    assert "b.png" in pictures.fullcycle("predict", "new", "-o", "out.csv").stdout
    out = pl.read_csv(pictures.root / "out.csv")
    assert [(path[-5:], answer) for path, answer in out["path", "prediction"].rows()] == [
        ("a.png", "dark"),
        ("c.png", "light"),
    ]
