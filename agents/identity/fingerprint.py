"""An agent's fingerprint, which changes whenever its play may have."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from warboard.agents.base import Agent
from warboard.agents.identity.files import REFERENCE_BOTS, Sources, watching_files
from warboard.agents.identity.state import State, file_of, is_users, state_of
from warboard.agents.registry import Spec, make_agent, source_path
from warboard.configs.errors import InputError
from warboard.configs.files import ROOT, read_toml
from warboard.engine.ruleset import Ruleset
from warboard.families import family_of

# The reference bots keep their moves, so their code is no part of a fingerprint. To mend a fault
# in one, change this. It is the version of Warboard whose files they then cease to continue.
_REFERENCE_PLAY = "0.1.0"
# Their strategies are files, which in a clone can be edited. Any but these do count.
_STRATEGIES = (ROOT / "strategies").resolve()
_REFERENCE_STRATEGIES = {
    *("746e7304c0600cef1159", "f982712f87bbe7985bd5", "7f0bd78074765360afde"),
    *("e4562ae34986397a9ab6", "3a0f7342aac53faf1540", "b687ab8ebb7d405b8ec8"),
}

# What an agent changes while it plays, such as a cache or a count, does not make it another one.
# These lead from each digest of a State after play to the one before.
_own_before: dict[tuple[int, str], str] = {}  # also by the object's id
_shared_before: dict[str, str] = {}


@dataclass(frozen=True)
class Identity:
    fingerprint: str
    code: str  # a digest of its class, its options, and Warboard's code if that counts
    files: dict[Path, str]  # the user's, each with its digest
    state: tuple[str, str] | None  # of an agent that was given as an object

    def changed_files(self) -> list[Path]:
        now = _digests(self.files)
        return [file for file, digest in self.files.items() if now.get(file) != digest]


def identify(source: Spec | Agent, ruleset: Ruleset) -> tuple[Agent, Identity]:
    """The agent, which is loaded if `source` is a spec, and what it is known by."""
    spec = source if isinstance(source, Spec) else None
    with watching_files() as opened:
        agent = make_agent(source, ruleset) if isinstance(source, Spec) else source
    state, kind = state_of(agent, ruleset), type(agent)

    # The first two versions of a store knew only the class, the options and the main files. An
    # agent that depends on no more has the same fingerprint as then, and so continues those files.
    basis: list[object] = [kind.__qualname__, sorted(spec.options.items()) if spec else []]
    path = source_path(spec, ruleset) if spec else None
    if _is_warboards(kind):
        basis += [_REFERENCE_PLAY, *([spec.source.casefold()] if spec and not path else [])]
    main = path or (None if _is_warboards(kind) else file_of(kind))
    sources = Sources(ruleset)
    for file in filter(None, [main, *map(file_of, filter(is_users, state.definitions))]):
        sources.add_path(file)
    sources.add_option(spec.options if spec else {})
    sources.add_opened(opened)
    shipped = {file for file in [*opened, *sources.files] if file.parent == _STRATEGIES}
    main = main and main.resolve()
    files = _digests(sources.files - (shipped - {main}))
    basis += [files[main]] if main in files else []
    if sources.improving or any(_improves(each, ruleset) for each in state.agents):
        basis.append(_shipped_code())
    code = _digest(basis)

    basis += sorted({_digest(read_toml(file)) for file in shipped} - _REFERENCE_STRATEGIES)
    basis += sorted((file.name, digest) for file, digest in files.items() if file != main)
    held = None if spec else _before_play(agent, state)
    if held and not (_is_reference(kind, ruleset) and held[0] == state_of(kind(), ruleset).own):
        basis.append(held)
    return agent, Identity(_digest(basis), code, files, held)


def load_again(spec: Spec, identity: Identity, ruleset: Ruleset) -> Agent:
    """Another copy of an agent, as for another process. It must still be the same."""
    agent, again = identify(spec, ruleset)
    if (changed := identity.changed_files()) or again.code != identity.code:
        cause = changed[0] if changed else "its code, or Warboard's"
        raise InputError(f"agent {spec.name} is not as it was when the games began: {cause}")
    return agent


def note_played(agent: Agent, identity: Identity, ruleset: Ruleset) -> None:
    """Call this when an agent's games are over, so that it keeps its identity for more."""
    if identity.state is not None:
        after = state_of(agent, ruleset)
        _own_before[id(agent), after.own], _shared_before[after.shared] = identity.state


def _before_play(agent: Agent, state: State) -> tuple[str, str]:
    own = _own_before.get((id(agent), state.own), state.own)
    return own, _shared_before.get(state.shared, state.shared)


def _is_warboards(kind: type) -> bool:
    return str(kind.__module__).startswith("warboard.")


def _is_reference(kind: type, ruleset: Ruleset) -> bool:
    makers = map(family_of(ruleset).agents.get, REFERENCE_BOTS)
    return f"{kind.__module__}:{kind.__qualname__}" in makers


def _improves(kind: type, ruleset: Ruleset) -> bool:
    """Whether it is one of Warboard's agents whose play may change from release to release."""
    return _is_warboards(kind) and not _is_reference(kind, ruleset)


@cache
def _shipped_code() -> str:
    """A digest of all of Warboard that an agent can run or read: its code and its weights."""
    packages = [ROOT.with_name(name) for name in ("agents", "engine", "envs", "families")]
    patterns = "*.py", "*.json", "*.safetensors"
    files = [file for package in packages for each in patterns for file in package.rglob(each)]
    return _digest(sorted(_digests([*files, *_STRATEGIES.glob("*.toml")]).values()))


def _digests(files: Iterable[Path]) -> dict[Path, str]:
    """Of those that have contents."""
    found = {}
    for file in files:
        if os.path.isfile(file) and os.access(file, os.R_OK) and file.stat().st_size:
            with file.open("rb") as contents:
                found[file] = hashlib.file_digest(contents, "sha256").hexdigest()
    return found


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:20]
