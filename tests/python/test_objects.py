"""Objects that hold tensors, and paths as sides."""

import collections
import dataclasses
import enum
import functools
import pickle
import types

import numpy as np
import pytest

import tolera

ONES, TWOS = np.ones(4, np.float32), np.full(4, 2, np.float32)


def statuses(actual, expected, **options):
    return {tensor.name: tensor.status for tensor in tolera.compare(actual, expected, **options).tensors}


@dataclasses.dataclass
class Step:
    keys: object
    values: object = None


@dataclasses.dataclass(slots=True, frozen=True)
class SlottedStep:
    keys: object


class Node:
    def __init__(self, **members):
        vars(self).update(members)


class Hidden:
    __slots__ = ("__weight",)

    def __init__(self, weight):
        self.__weight = weight


class Cache:
    """Indexing shows only a part of it."""

    def __init__(self, shown, hidden):
        self.shown, self.hidden = [shown], hidden

    def __len__(self):
        return 1

    def __getitem__(self, index):
        return self.shown[index]


class Output(dict):
    pass


class Mode(enum.Enum):
    TRAIN = "train"
    TEST = "test"


Pair = collections.namedtuple("Pair", "out cache")


@pytest.mark.parametrize("make", [Step, SlottedStep, Node, types.SimpleNamespace])
def test_attributes_are_compared_by_name(make):
    assert statuses(make(keys=ONES), make(keys=TWOS)) == {"keys": "different"}
    assert statuses(make(keys=ONES), {"keys": ONES}) == {"keys": "close"}


def test_objects_and_containers_nest():
    def build(last):
        return {"steps": [Step(ONES, Node(inner=(ONES, {"deep": last})))]}

    assert statuses(build(ONES), build(TWOS)) == {
        "steps.0.keys": "close",
        "steps.0.values.inner.0": "close",
        "steps.0.values.inner.1.deep": "different",
    }


def test_a_private_slot_is_reached():
    assert statuses(Hidden(ONES), Hidden(TWOS)) == {"_Hidden__weight": "different"}


def test_indexing_does_not_hide_an_attribute():
    assert statuses(Cache(ONES, ONES), Cache(ONES, TWOS)) == {"shown.0": "close", "hidden": "different"}


def test_an_attribute_of_a_dict_is_reached():
    actual, expected = Output(logits=ONES), Output(logits=ONES)
    actual.extra, expected.extra = ONES, TWOS
    assert statuses(actual, expected) == {"logits": "close", "extra": "different"}


def test_a_field_that_is_none_on_one_side_fails():
    assert not tolera.compare(Step(ONES, None), Step(ONES, ONES)).ok


def test_numbers_in_an_object_are_compared():
    assert statuses(Node(x=ONES, step=3), Node(x=ONES, step=4)) == {"x": "close", "step": "different"}


@pytest.mark.parametrize(("first", "second"), [("sdpa", "eager"), (Mode.TRAIN, Mode.TEST)])
def test_another_value_that_differs_is_a_caveat(first, second):
    report = tolera.compare(Node(x=ONES, how=first), Node(x=ONES, how=second))
    assert report.ok
    assert "how" in str(report.caveats)
    assert not tolera.compare(Node(x=ONES, how=first), Node(x=ONES, how=first)).caveats


def test_dtypes_and_functions_may_differ():
    report = tolera.compare(Node(x=ONES, dtype=np.dtype("f2"), act=np.tanh), Node(x=ONES, dtype=np.float32, act=abs))
    assert report.ok
    assert not report.caveats


@pytest.mark.parametrize(
    "hide",
    [
        lambda x: lambda: x,
        lambda x: functools.partial(np.add, x),
        lambda x: (each for each in [x]),
        lambda x: {0: x}.values(),
    ],
)
def test_a_tensor_out_of_reach_is_an_error_unless_skipped(hide):
    actual, expected = Node(x=ONES, lazy=hide(ONES)), Node(x=ONES, lazy=hide(TWOS))
    with pytest.raises(TypeError, match="lazy"):
        tolera.compare(actual, expected)
    assert tolera.compare(actual, expected, skip="lazy").ok


def ring(*weights):
    nodes = [Node(weight=weight) for weight in weights]
    for node, following in zip(nodes, nodes[1:] + nodes[:1], strict=True):
        node.next = following
    return nodes[0]


def test_a_cycle_ends():
    assert statuses(ring(ONES, ONES), ring(ONES, TWOS)) == {"weight": "close", "next.weight": "different"}


def test_a_shorter_cycle_hides_nothing_of_a_longer_one():
    assert statuses(ring(ONES), ring(ONES, ONES, TWOS))["next.next.weight"] == "different"


def test_a_shared_object_is_compared_under_each_name():
    shared = Node(w=ONES)
    assert statuses(Node(a=shared, b=shared), Node(a=Node(w=ONES), b=Node(w=TWOS))) == {
        "a.w": "close",
        "b.w": "different",
    }


def test_objects_that_all_know_each_other_end():
    nodes = [Node(weight=ONES) for _ in range(30)]
    for node in nodes:
        node.peers = nodes
    assert len(statuses(nodes[0], nodes[0])) == 30


def test_an_object_without_tensors_is_no_pass():
    with pytest.raises((TypeError, ValueError)):
        tolera.assert_close(Node(), Node())


def test_named_tuples_go_by_field():
    assert statuses(Pair(ONES, ONES), Pair(ONES, TWOS)) == {"out": "close", "cache": "different"}
    assert statuses(Pair(ONES, TWOS), {"cache": TWOS, "out": ONES}) == {"out": "close", "cache": "close"}


def test_named_tuples_still_go_by_position_where_that_is_meant():
    assert statuses(Pair(ONES, ONES), (ONES, TWOS)) == {"0": "close", "1": "different"}
    assert tolera.compare(Pair(ONES, ONES), Pair(ONES, TWOS), skip="1").ok
    assert tolera.compare(Pair(ONES, ONES), Pair(ONES, TWOS), skip="cache").ok


@pytest.mark.parametrize("spell", [str, lambda path: path])
def test_either_side_may_be_a_path(tmp_path, spell):
    np.savez(tmp_path / "step.npz", keys=ONES, values=TWOS)
    path = spell(tmp_path / "step.npz")
    wanted = {"keys": "close", "values": "different"}
    assert statuses(Step(ONES, ONES), path) == wanted
    assert statuses(path, Step(ONES, ONES)) == wanted
    assert tolera.compare(path, path).ok


def test_a_raw_file_takes_a_dtype(tmp_path):
    TWOS.tofile(tmp_path / "out.bin")
    tolera.assert_close(tmp_path / "out.bin", TWOS.reshape(2, 2), dtype="f32")
    assert not tolera.compare(tmp_path / "out.bin", ONES, dtype="f32").ok


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.npy"):
        tolera.assert_close(ONES, tmp_path / "absent.npy")


@pytest.mark.parametrize(("lr", "differing"), [(0.1, []), (0.2, ["groups.0.lr", "run.lr"])])
def test_settings_in_memory_meet_those_of_a_file(tmp_path, lr, differing):
    def state(lr):
        return {"w": ONES, "groups": [{"lr": lr, "params": [0, 1]}], "run": types.SimpleNamespace(lr=lr, path=str(lr))}

    (tmp_path / "state.pkl").write_bytes(pickle.dumps(state(0.1)))
    report = tolera.compare(state(lr), tmp_path / "state.pkl")
    for own in report, pickle.loads(pickle.dumps(report)):
        assert [(each.name, each.actual, each.expected) for each in own.settings] == [(n, lr, 0.1) for n in differing]
        assert (own.ok, own.caveats) == (not differing, [])


def test_a_setting_that_is_not_finite_is_a_number(tmp_path):
    for name, loss in ("a", np.inf), ("e", 0.5):
        (tmp_path / name).write_bytes(pickle.dumps({"w": ONES, "loss": loss}))
    assert tolera.diff(tmp_path / "a", tmp_path / "e").settings == [{"name": "loss", "actual": np.inf, "expected": 0.5}]
    with pytest.raises(AssertionError, match="loss"):
        tolera.assert_close(tmp_path / "a", tmp_path / "e")
