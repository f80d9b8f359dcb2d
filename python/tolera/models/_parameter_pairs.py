"""Which parameter of a port stands for which of its reference."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from tolera.models._compiled import named_modules
from tolera.models._forward import ForwardReplay
from tolera.models._gradient_runs import are_alike
from tolera.models._module_calls import name_of_model


class Place(NamedTuple):
    module: str
    name: str  # within the module


class ParameterPairs:
    """The port decides which are trained. A parameter that modules share goes by the first of its places."""

    def __init__(self, port: Any, forward: ForwardReplay) -> None:
        theirs, own = dict(_parameters_of(port)), dict(_parameters_of(forward.reference))
        self._places: dict[int, list[Place]] = {}
        for place, parameter in (*theirs.items(), *own.items()):
            self._places.setdefault(id(parameter), []).append(place)
        renamed = {forward.recorded.renamed(".".join(place)): parameter for place, parameter in theirs.items()}
        self.partners: dict[Place, tuple[Any, Any]] = {}  # the port's and the reference's, by the place of the latter
        for place, parameter in own.items():
            by_output = theirs.get(Place(forward.partners.get(place.module, "").partition("#")[0], place.name))
            for other in (by_output, renamed.get(forward.recorded.renamed(".".join(place)))):
                if other is not None and are_alike(other, parameter, forward.precision_of(place.module)):
                    self.partners.setdefault(self.places_of(parameter)[0], (other, parameter))

        paired = {id(parameter) for pair in self.partners.values() for parameter in pair}
        self.only_in_port, self.only_in_reference = (
            {place: each for place, each in side.items() if each.requires_grad and id(each) not in paired}
            for side in (theirs, own)
        )
        self.frozen = [place for place, (p, r) in self.partners.items() if r.requires_grad and not p.requires_grad]
        self.partners = {place: pair for place, pair in self.partners.items() if pair[0].requires_grad}

    def places_of(self, parameter: Any) -> list[Place]:
        return list(dict.fromkeys(self._places[id(parameter)]))

    def trained_in_port(self) -> dict[Place, Any]:
        return self.only_in_port | {place: pair[0] for place, pair in self.partners.items()}

    def trained_in_reference(self) -> dict[Place, Any]:
        return self.only_in_reference | {place: pair[1] for place, pair in self.partners.items()}


def _parameters_of(model: Any) -> Iterator[tuple[Place, Any]]:
    for module_name, module in named_modules(model).items():
        for name, parameter in module.named_parameters(recurse=False):
            if parameter.is_floating_point() or parameter.is_complex():
                yield Place(module_name or name_of_model(model), name), parameter
