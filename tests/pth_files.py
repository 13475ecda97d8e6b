"""Files in the forms of torch.save, made with pickle alone."""

import io
import pickle
import zipfile
from collections import OrderedDict
from dataclasses import dataclass

import numpy as np

LEGACY_MAGIC = 0x1950A86A20F9469CFC6C
STORAGE_CLASSES = {"float32": "FloatStorage", "float16": "HalfStorage", "int64": "LongStorage"}


@dataclass
class Name:
    module: str
    name: str


class Call:
    def __init__(self, module, name, *arguments):
        self.function, self.arguments = Name(module, name), arguments


@dataclass(eq=False)
class Storage:
    elements: np.ndarray


def view(storage, start, shape, strides, *more):
    return Call("torch._utils", "_rebuild_tensor_v2", storage, start, shape, strides, False, OrderedDict(), *more)


def tensor(values, order="C"):
    values = np.asarray(values, order=order)
    return view(Storage(values.ravel(order)), 0, values.shape, tuple(s // values.itemsize for s in values.strides))


def state_dict(weights, prefix="", order="C"):
    return OrderedDict((prefix + key, tensor(values, order)) for key, values in weights.items())


class Pickler(pickle._Pickler):
    """Writes names and calls without importing them."""

    def __init__(self, file, protocol, legacy):
        super().__init__(file, protocol)
        self.storages, self.view = {}, (None,) * legacy

    def persistent_id(self, value):
        if not isinstance(value, Storage):
            return None
        key = self.storages.setdefault(value, str(len(self.storages)))
        kind = Name("torch", STORAGE_CLASSES[value.elements.dtype.name])
        return ("storage", kind, key, "cuda:0", value.elements.size, *self.view)

    def save(self, value, save_persistent_id=True):
        if isinstance(value, Name):
            self.write(pickle.GLOBAL + f"{value.module}\n{value.name}\n".encode())
        elif isinstance(value, Call):
            self.save(value.function)
            self.save(value.arguments)
            self.write(pickle.REDUCE)
        else:
            super().save(value, save_persistent_id)


def pickled(root, protocol, legacy):
    stream = io.BytesIO()
    pickler = Pickler(stream, protocol, legacy)
    pickler.dump(root)
    return stream.getvalue(), {key: storage.elements for storage, key in pickler.storages.items()}


def save_zip(path, root, protocol=2, members=None):
    """`members` replace those of the same name; None leaves one out."""
    description, storages = pickled(root, protocol, False)
    content = {"data.pkl": description, "byteorder": b"little"}
    content |= {f"data/{key}": elements.tobytes() for key, elements in storages.items()} | (members or {})
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in content.items():
            if data is not None:
                archive.writestr(f"{path.stem}/{name}", data)
    return path


def save_legacy(path, root, protocol=2):
    description, storages = pickled(root, protocol, True)
    keys = sorted(storages)
    parts = [pickle.dumps(value, protocol) for value in (LEGACY_MAGIC, 1001, {"little_endian": True})]
    parts += [description, pickle.dumps(keys, protocol)]
    parts += [storages[key].size.to_bytes(8, "little") + storages[key].tobytes() for key in keys]
    path.write_bytes(b"".join(parts))
    return path
