import pytest

from tests.envs.drawing.support import played
from warboard.cli.web import timeline
from warboard.cli.web.layout import drawn, layers
from warboard.envs import Replay
from warboard.envs.drawing import pictures


@pytest.mark.parametrize("name", ["wwii-half-4p", "aa-1939"])
def test_the_stored_changes_give_the_picture_of_every_decision(name):
    replay = Replay.of(played(name, 120))
    data, shown = timeline._timeline(replay), {}
    for game, changed in zip(replay.steps(), data["changes"], strict=True):
        for layer, look in zip(changed[::2], changed[1::2], strict=True):
            shown[layer] = data["looks"][layer][look]
        assert list(shown.values()) == [drawn(layer) for layer in layers(pictures.scene(game))]
