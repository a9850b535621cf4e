"""Building a model folder from a low-rank adapter and the public encoder that it was trained on."""

from pathlib import Path

from comparand.lab.training.adapter import ADAPTER, Adapter
from comparand.lab.training.export import export
from comparand.lab.training.pretrained import from_hub, quieten
from comparand.model.manifest import Manifest


def build_from_adapter(source: Path, folder: Path) -> None:
    """`source` holds an adapter and the manifest of its model. The manifest in `folder` is written last."""
    manifest = Manifest.read(source)
    manifest.verify(source)
    quieten()
    network, tokenizer = from_hub(manifest.recipe["encoder"], manifest.recipe["layers"])
    adapter = Adapter(network, manifest.recipe["rank"])
    adapter.read(source / ADAPTER)
    adapter.merge(folder)
    manifest.with_files(folder, [ADAPTER, *export(network, tokenizer, folder)]).write(folder)
