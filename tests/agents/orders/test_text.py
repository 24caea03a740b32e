"""Play in text: the environment, the agent, and what their briefings say."""

import pickle
import re
import runpy
from collections import Counter
from pathlib import Path

import pytest
from pettingzoo.test import api_test, seed_test

from tests.engine.anniversary.table import Table
from tests.fuzz.cases import run_case
from tests.test_docs import write_files
from warboard.agents import TextAgent, load_agent
from warboard.agents.orders import RefusedOrderError, carry_out, orders_of
from warboard.benchmarks import run_tournament
from warboard.engine import Game, InputError, View, load_ruleset
from warboard.engine.anniversary.words.goals import goal_text
from warboard.envs import make_text
from warboard.families import briefer_of

EXAMPLE = Path(__file__).parents[3] / "examples/text_player.py"
reply_to = runpy.run_path(str(EXAMPLE))["reply"]


def started(game="aa-1939", position=None, *replies, **options):
    env = make_text(game, **options)
    env.reset(seed=0, options={"position": position})
    for reply in replies:
        agent = env.agent_selection
        env.step(reply)
        assert not env.infos[agent]["refused"]
    return env


def scene(regions, *replies, game="aa-1941", **position):
    start = Table(game, regions, **position).game._start
    return started(game, start, *replies)


def briefing(env):
    return env.last()[0]


def phase(env):
    return re.search(r"^YOUR (.*) PHASE", briefing(env), re.M)[1].lower()


@pytest.mark.filterwarnings("ignore:Observation", "ignore:Action space")  # text is not an array
@pytest.mark.parametrize("game", ["wwii-half-4p", "fall-of-france"])
def test_it_is_a_pettingzoo_environment(game):
    def make():
        return make_text(game, retries=0, max_rounds=2)

    api_test(make(), num_cycles=4)
    seed_test(make, num_cycles=2)


def test_a_step_is_a_phase_and_the_rules_are_told_once():
    env, phases = started(), []
    assert briefing(env).startswith(env.rules)
    while env.agent_selection == "germany_0":
        phases.append(phase(env))
        env.step(reply_to(briefing(env)))
        assert (env.rules in briefing(env)) == (env.agent_selection != "germany_0")
    assert phases == [
        "research",
        "purchase",
        "diplomacy",
        "combat move",
        "noncombat move",
        "mobilise",
    ]
    assert "Germany gained from Neutral: Balkans." in briefing(env).partition("SINCE YOUR LAST")[2]
    assert env.observe("japan_0") == ""


def test_a_briefing_has_what_is_needed_to_choose():
    env = started("fall-of-france")
    for fact in (
        "Northwestern Europe",
        "by round 3",
        "tank 7/3/3/2/3",
        "You have 24 IPCs",
        "tank 7,",
    ):
        assert fact in briefing(env)
    assert re.search(
        r"\nPoland \(3, victory city\): 4 inf, 1 art, 1 fighter > .*Germany", briefing(env)
    )
    env = scene({"Poland": "germany: 1 infantry", "East Poland": "soviet_union: 1 infantry"})
    chance = re.search(r"East Poland \(1 inf\) (\d+)% to take: from Poland 1 inf", briefing(env))
    assert int(chance[1]) == pytest.approx(25, abs=4)


def test_the_news_tells_who_lost_what_and_where():
    regions = {
        "Poland": "germany: 3 infantry",
        "East Poland": "soviet_union: 1 infantry",
        "Belorussia": "soviet_union: 1 tank",
        "Germany": "germany: 1 tank",
    }
    env = scene(regions, "move 3 inf from Poland to East Poland", dice=[1, 6, 6, 1, 1, 1, 6])
    assert "Soviet Union: in East Poland lost 1 inf." in briefing(env)
    assert "Germany, in all and net of new units: lost 1 inf." in briefing(env)
    env.step("move 1 tank from Germany to Poland")
    assert "Soviet Union: in East Poland lost 1 inf." in briefing(env)
    while phase(env) != "combat move":
        env.step("done")
    env.step("move 1 tank from Belorussia to East Poland; retreat after 1 round")
    while env.agent_selection != "germany_0":
        env.step("done")
    assert "Germany: in East Poland lost 1 inf." in briefing(env).partition("SINCE YOUR LAST")[2]


def test_a_sure_attack_shows_how_much_of_the_force_would_do():
    env = scene({"Poland": "germany: 12 infantry", "East Poland": "soviet_union: 1 infantry"})
    assert re.search(r"100% to take \([34] inf would do for 90%\)", briefing(env))


def test_a_board_of_ones_own_is_told_in_its_own_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(EXAMPLE.parents[1] / "docs/boards.md")
    env = started("landing.toml")
    assert goal_text(env.ruleset) in briefing(env)
    for agent in env.agent_iter():
        assert not re.search("german|soviet|japan|unused", briefing(env), re.I)
        env.step(None if env.terminations[agent] else reply_to(briefing(env)))
        assert not env.counts(agent)["delegated phases"]


def test_a_turn_of_1939_takes_at_most_eight_calls_of_16000_characters():
    """A bot's own choices are the replies, so the board fills as it does in a real game."""
    calls, sizes, game = Counter(), [], Game("aa-1939", max_rounds=5)

    def ask(prompt):
        calls[game.turns] += 1
        sizes.append(len(prompt))
        assert "more lines are left out" not in prompt.partition("BOARD")[0]
        power = briefer_of(game.ruleset).speaker(game)
        for name, region in game.position()["regions"].items():
            assert power not in region["units"] or re.search(rf"\n{name}[ :].* > ", prompt)
        if "YOUR RESEARCH" in prompt and "breakthrough" not in prompt:
            return "research 1"
        if island := re.search("asking for (.*?) or", prompt):
            return f"offer the deal for {island[1]}"
        return "chart 2" if "breakthrough" in prompt else "no orders"

    agent = TextAgent(ask, retries=0, delegate="general")
    while not game.done:
        game.step(agent.act(View.of(game))[0])
    assert max(calls.values()) in (7, 8)
    assert 15_500 < max(sizes) <= 16_000


def test_what_is_listed_may_be_ordered():
    game, bot, tried = Game("aa-1939", 3, max_rounds=2), load_agent("random", "aa-1939"), Counter()

    def ask(prompt):
        orders = []
        for target, sources in re.findall(r"^- (.*?) \(.*?\) \d+% to \w+.*?: (.*)", prompt, re.M):
            for landing, origin, force in re.findall(
                r"(land )?from (.*?) (\d+ [A-Za-z][^;]*)", sources
            ):
                orders.append(f"{landing or 'move '}{force} from {origin} to {target}")
        for origin, target in re.findall(r"^- land from (.*) in: ([^,\n]*)", prompt, re.M):
            orders.append(f"land from {origin} in {target}")
        for origin, target in re.findall(r"^- .* in (.*) to: ([^,\n]*)", prompt, re.M):
            orders.append(f"move from {origin} to {target}")
        for order in orders:
            carry_out(game.clone(), order)
            tried[order.split()[0]] += 1
        return ""

    agent = TextAgent(ask, retries=0, delegate=bot)
    while not game.done:
        game.step(agent.act(View.of(game))[0])
    assert tried["move"] > 200
    assert tried["land"] > 20


def test_a_refused_reply_is_put_back_whole_and_then_delegated():
    env = started("aa-1941", None, "done", retries=1, delegate="general")
    key = env.game.key
    env.step("buy 1 tank\nbuy 9 battleships\nbuy 1 tn\u0101k")
    assert (env.game.key, env.agent_selection) == (key, "germany_0")
    assert len(env.infos["germany_0"]["refused"]) == 2
    assert env.observation_space("germany_0").contains(briefing(env))
    for told in ("It costs 180 IPCs, and you have 26", "did you mean 'tank'", "Tries left: 1"):
        assert told in briefing(env)
    env.step("Hmm.")
    assert env.infos["germany_0"]["delegated"]
    assert phase(env) == "combat move"
    assert "REFUSED" not in briefing(env)
    assert env.game.position()["powers"]["germany"]["unplaced"]
    counts = env.counts("germany_0")
    assert counts.pop("characters") > 30_000
    assert counts == {"calls": 3, "orders": 5, "refusals": 3, "phases": 2, "delegated phases": 1}


@pytest.mark.parametrize(
    "reply",
    [
        "```\nbuy 1 tank; done; move all from Poland to East Poland\n```",
        "```\nbuy 2 inf, 5 tanks; buy 1 inf\n```",
        "```\ndone, done\n```",
        "x" * 200_001,
        "buy nothing\n" * 501,
    ],
    ids=lambda reply: reply[:20],
)
def test_no_order_reaches_a_later_phase_and_a_huge_reply_is_refused(reply):
    env = started("aa-1941", None, "done")
    key = env.game.key
    env.step(reply)
    assert env.infos["germany_0"]["refused"]
    assert env.game.key == key


def test_orders_wait_for_the_dice_and_for_the_answer_to_a_deal():
    env = scene({}, "research 1; chart 2", phase="research", dice=[6, 2])
    assert env.game.position()["powers"]["germany"]["technologies"] == ["jet_fighters"]
    assert phase(scene({}, "research 1; chart 2", phase="research", dice=[1])) == "purchase"
    assert "A breakthrough!" in briefing(scene({}, "research 1", phase="research", dice=[6]))
    japan = {"game": "aa-1939", "turn": "japan", "phase": "diplomacy"}
    env = scene(
        {"Japan": "japan: 1 bomber"}, "offer the deal for Borneo; declare war on uk", **japan
    )
    assert "Japan asks for Borneo" in briefing(env)
    env.step("refuse the deal")
    assert "united_kingdom" in env.game.position()["powers"]["japan"]["at_war"]


def test_a_refusal_tells_nothing_of_the_dice():
    envs = [scene({}, phase="research", dice=[die]) for die in (1, 6)]
    for env in envs:
        env.step("research 1; chart 1; buy 1 tank")
    assert briefing(envs[0]) == briefing(envs[1])
    assert "REFUSED" in briefing(envs[0])


@pytest.mark.parametrize(
    ("standing", "retreats"),
    [
        ("", False),
        ("retreat from East Poland after 1 round", True),
        ("retreat after 3 rounds", False),
        ("retreat to Poland below 95%", True),
        ("retreat below 10%", False),
        ("retreat below 95%; retreat from East Poland below 10%", False),
        ("retreat from Ukraine below 95%", False),
    ],
)
def test_standing_orders_decide_retreats(standing, retreats):
    regions = {"Poland": "germany: 2 infantry", "East Poland": "soviet_union: 1 infantry"}
    attack = f"move all from Poland to East Poland; {standing}"
    position = scene(regions, attack, dice=[6, 6, 6, 1, 6, 6]).game.position()
    assert position["regions"]["East Poland"]["owner"] == (
        "soviet_union" if retreats else "germany"
    )


@pytest.mark.parametrize("habit", ["always submerge", "never submerge"])
def test_a_habit_answers_for_the_defender(habit):
    regions = {"SZ 6": "germany: 1 submarine", "SZ 3": "soviet_union: 1 cruiser"}
    env = scene(regions, habit, dice=[6, 1])
    while (env.agent_selection, phase(env)) != ("sovietunion_0", "combat move"):
        env.step("done")
    env.step("move 1 cruiser from SZ 3 to SZ 6")
    assert ("germany" in env.game.position()["regions"]["SZ 6"]["units"]) == ("always" in habit)
    with pytest.raises(RefusedOrderError, match="only in a reply"):
        carry_out(env.game, habit)


def test_one_reply_is_a_turn_of_wwii_half():
    forces = {"player_0": {"d4": 4, "a1": 1, "a3": 1, "a5": 1}, "player_1": {"d5": 4, "h8": 1}}
    env = started("wwii-half", {"forces": forces, "unseen": {"2": 3, "A": 1}})
    assert "invade with 4 from d4 against 4 on d5: 75%" in briefing(env)
    env.step("move 4 from d4 to d5; raise c3")
    assert "send 2 armies, each to another of these forces: a1, a3, a5" in briefing(env)
    env.step("send to a1, a3; raise c3")
    assert env.agent_selection == "player_1"
    assert "c3: was empty, now 1 of player_0" in briefing(env)


@pytest.mark.parametrize("game", ["wwii-half-4p", "fall-of-france"])
def test_a_bots_play_can_be_given_as_replies(game):
    env, bot = started(game, max_rounds=3), load_agent("greedy", game)
    for agent in env.agent_iter():
        trial, actions = env.game.clone(), []
        phase = briefer_of(trial.ruleset).phase
        moment = phase(trial)
        while not trial.done and phase(trial) == moment:
            actions.append(bot.act(View.of(trial))[0])
            trial.step(actions[-1])
        text = "\n".join(map(str, orders_of(env.game, actions)))
        env.step(None if env.terminations[agent] else f"```\n{text}\n```")
        assert not env.counts(agent)["refusals"]
    assert env.game.done


def test_a_tournament_reports_what_the_model_did_and_what_it_did_not():
    agents = {"reader": EXAMPLE, "mute": TextAgent(lambda prompt: "Hmm.", retries=1, threads=2)}
    results = run_tournament("fall-of-france", agents, games=2)
    counts = {row["agent"]: row["counts"] for row in results["standings"]}
    assert results["endings"]["forfeit"] == 0
    assert counts["mute"]["calls"] == counts["mute"]["refusals"] == 2 * counts["mute"]["phases"]
    assert counts["mute"]["delegated phases"] == counts["mute"]["phases"] > 0
    assert counts["reader"]["delegated phases"] < counts["reader"]["phases"] / 5
    assert counts["reader"]["characters"] > 10_000 * counts["reader"]["calls"]


def test_a_question_asked_twice_costs_one_call_and_the_agent_pickles():
    prompts = []
    agent, game = (
        TextAgent(lambda prompt: prompts.append(prompt) or "move 2 from a1 to b2"),
        Game("wwii-half"),
    )
    assert len({agent.act(View.of(game))[0] for _ in range(3)}) == len(prompts) == 1
    agent.ask = str.upper
    assert pickle.loads(pickle.dumps(agent)).ask is str.upper


def test_a_reply_is_never_run(tmp_path):
    code = f"__import__('pathlib').Path({str(tmp_path / 'ran')!r}).touch()"
    started().step(f"```python\n{code}\nBuy({code})\n```")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: TextAgent("gpt"), "ask must be a function"),
        (lambda: TextAgent(str, retries=-1), "retries must be from 0"),
        (lambda: TextAgent(str, delegate="genral", ruleset=load_ruleset("aa-1939")), "genral"),
        (lambda: make_text("aa-1939", characters=100), "characters must be from"),
        (lambda: make_text("aa-1939").observe("germany_0"), "call reset"),
        (lambda: started().step(3), "a reply is text"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_any_reply_is_taken_whole_or_put_back():
    accepted = Counter(run_case("replies", 1, number, None) for number in range(100))
    assert min(accepted[True], accepted[False]) > 15


def test_the_example_runs(capsys):
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    assert "germany_0" in capsys.readouterr().out
