import gymnasium
import minari
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.envs.toy_text.frozen_lake import MAPS
from gymnasium.utils.env_checker import check_env
from minari.data_collector import EpisodeBuffer

from subgoals import World, discover, four_room, read_map, two_room
from subgoals.gym import WorldEnv, collect, read_minari

pytestmark = pytest.mark.filterwarnings("ignore:`.*` is set to None", "ignore:env_spec is None")


@pytest.mark.parametrize("world", [two_room(), four_room(), World(("KS.DG", "H..#."))])
def test_worlds_pass_gymnasiums_check(world):
    with pytest.warns(UserWarning, match="not having a spec") as said:
        check_env(WorldEnv(world))
    assert len(said) == 1


def test_terminated_is_not_truncated():
    env = WorldEnv(World(("HSG",), noise=0, step_limit=2))
    for actions, last in [
        ([1], (2, 1.0, True, False)),
        ([2, 2], (1, 0.0, False, True)),
        ([0], (0, 0.0, True, False)),
    ]:
        env.reset(seed=0)
        assert [env.step(action) for action in actions][-1][:4] == last
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(1)
    env.reset()
    with pytest.raises(ValueError, match="an action is"):
        env.step(4)


def test_a_hole_is_no_success_and_the_seed_decides_everything():
    env = gymnasium.make("FrozenLake8x8-v1")
    episodes, successes = log = collect(env, 300, seed=0)
    assert successes == [episode[-1] == 63 for episode in episodes]
    assert 10 < sum(successes) < 200
    assert collect(env, 300, seed=0) == log != collect(env, 300, seed=1)


def test_the_agent_learns_taxi():
    name = max(name for name in gymnasium.registry if name.startswith("Taxi-"))
    assert sum(collect(gymnasium.make(name), 300, seed=0)[1][-50:]) >= 45


def test_frozen_lake_loads_as_a_map(tmp_path):
    (tmp_path / "lake").write_text("\n".join(MAPS["8x8"]))
    dynamics = read_map(tmp_path / "lake").dynamics
    model = gymnasium.make("FrozenLake8x8-v1", is_slippery=False).unwrapped.P
    for s in np.flatnonzero(~dynamics.terminal):
        ours = [(1, to, dynamics.reward[to], dynamics.terminal[to]) for to in dynamics.moves[s]]
        assert ours == [model[s][action][0] for action in (0, 2, 3, 1)]


def test_a_policy_and_a_rule_of_the_callers():
    env = WorldEnv(World(("S.G",), noise=0))
    assert collect(env, 1, seed=0, policy=lambda _: 1) == ([[0, 1, 2]], [True])
    stays = {"policy": lambda _: 0, "limit": 2, "success": lambda end: not end.terminated}
    assert collect(env, 1, seed=0, **stays) == ([[0, 0, 0]], [True])


def test_sampling_the_action_space_is_seeded_too():
    env = gymnasium.make("Blackjack-v1")
    a, b = (collect(env, 200, seed=0, policy=lambda _: env.action_space.sample()) for _ in "ab")
    assert a == b and len(a[0][0][0]) == 3


def test_continuous_observations_need_binning():
    env = gymnasium.make("CartPole-v1")
    with pytest.raises(ValueError, match="need binning"):
        collect(env, 10, seed=0)
    episodes, _ = collect(env, 10, seed=0, state=np.sign)
    assert len({state for episode in episodes for state in episode}) <= 16
    with pytest.raises(ValueError, match="needs discrete actions"):
        collect(gymnasium.make("Pendulum-v1"), 1, seed=0)


def buffer(observations, steps, reward, terminated):
    last = np.arange(steps) == steps - 1
    ends = {"terminations": list(last & terminated), "truncations": [False] * steps}
    return EpisodeBuffer(
        observations=observations, actions=[0] * steps, rewards=list(reward * last), **ends
    )


def test_a_minari_dataset_by_object_id_or_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    env = WorldEnv(two_room())
    episodes, successes = log = collect(env, 100, seed=0)
    buffers = [buffer(e, len(e) - 1, 1.0 * won, won) for e, won in zip(*log, strict=True)]
    both = {"observation_space": env.observation_space, "action_space": env.action_space}
    dataset = minari.create_dataset_from_buffers("rooms-v0", buffers, **both)
    for source in (dataset, "rooms-v0", tmp_path / "rooms-v0"):
        assert read_minari(source) == log
    assert discover(episodes, successes)[0].state in two_room().expected
    with pytest.raises(FileNotFoundError, match="not found locally"):
        read_minari("absent-v0")


def test_minari_observations_with_parts(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    two = spaces.Discrete(2)
    space = spaces.Dict(key=two, at=spaces.Tuple([two, two]))
    seen = {"key": [0, 1], "at": ([0, 1], [1, 1])}
    buffers = [buffer(seen, 1, 1.0, True), buffer(seen, 1, 0.0, True), buffer(seen, 1, 1.0, False)]
    dataset = minari.create_dataset_from_buffers(
        "parts-v0", buffers, observation_space=space, action_space=two
    )
    assert read_minari(dataset) == ([[((0, 1), 0), ((1, 1), 1)]] * 3, [True, False, False])
    assert read_minari(dataset, state=lambda seen: seen["key"])[0] == [[0, 1]] * 3
