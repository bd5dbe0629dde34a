import pytest
import torch
from safetensors.torch import load_file

from litter_lab.training.checkpoint import Checkpoint
from litter_lab.training.folder import write_weights
from litter_lab.training.loop import fit, rate_share
from litter_lab.training.recipe import Recipe, parse_changes
from litter_perception.errors import InputError, ModelError, SettingsError

RECIPE = Recipe(learning_rate=0.1, weight_decay=0, rounds=4)


def line():
    torch.manual_seed(0)
    return torch.nn.Linear(1, 1)


def fit_line(recipe=RECIPE, steps=200, killed_at=None, **options):
    """Fits y = 3x + 1, on points from both of a step's random generators."""
    module = line()

    def loss_at(step):
        if step.index == killed_at:
            raise KeyboardInterrupt
        x = torch.randn(8, 1) + step.rng.normal()
        return (module(x) - 3 * x - 1).square().mean()

    rounds = fit(module, loss_at, recipe, steps, **options)
    return [module.weight.item(), module.bias.item()], rounds


@pytest.mark.parametrize("optimiser", ["adamw", "sgd"])
def test_it_finds_the_line(optimiser):
    weights, rounds = fit_line(RECIPE.changed(optimiser=optimiser))
    assert weights == pytest.approx([3, 1], abs=0.02)
    assert [one.step for one in rounds] == [50, 100, 150, 200]


def test_a_killed_run_resumes_to_the_weights_of_an_unbroken_one(tmp_path):
    checkpoint = Checkpoint.beside(tmp_path / "model", RECIPE, ["data"])
    with pytest.raises(KeyboardInterrupt):
        fit_line(steps=20, killed_at=12, checkpoint=checkpoint)
    with pytest.raises(InputError, match="unfinished run with other settings or data"):
        fit_line(steps=20, checkpoint=Checkpoint.beside(tmp_path / "model", RECIPE, ["other"]))
    assert fit_line(steps=20, killed_at=9, checkpoint=checkpoint)[0] == fit_line(steps=20)[0]


def test_another_seed_gives_other_weights():
    assert fit_line(steps=5)[0] != fit_line(RECIPE.changed(seed=1), steps=5)[0]


@pytest.mark.parametrize("spoil", [lambda zero: zero + torch.nan, torch.sqrt])
def test_a_loss_or_gradient_that_is_no_number_stops_it_before_the_weights_are_spoilt(spoil):
    module = line()
    with pytest.raises(ModelError, match="diverged at step 1"):
        fit(module, lambda _: spoil(0 * module.weight.sum()), RECIPE, 5)
    assert module.weight.isfinite().all()


def test_it_stops_when_validation_stalls():
    losses = iter([3, 2, 2.5, 2, 1])
    recipe = RECIPE.changed(rounds=10, patience=2)
    _, rounds = fit_line(recipe, steps=10, validate=lambda: {"loss": next(losses)})
    assert len(rounds) == 4


def test_named_parameters_take_their_own_rate():
    weights, _ = fit_line(steps=20, rates={"bias": 0})
    assert weights[0] > 0.5
    assert weights[1] == line().bias.item()


def test_validation_runs_in_evaluation_mode_and_leaves_each_layers_mode():
    module = torch.nn.Sequential(line(), torch.nn.Dropout().eval())
    rounds = fit(
        module,
        lambda _: module(torch.ones(1)).sum(),
        RECIPE,
        1,
        validate=lambda: {"training": module[0].training},
    )
    assert rounds[0].validation == {"training": 0}
    assert [layer.training for layer in module] == [True, False]


def test_the_rate_warms_up_and_follows_a_cosine():
    assert [rate_share(RECIPE, at) for at in (0, 0.5, 1)] == pytest.approx([0.02, 0.5, 0])
    assert rate_share(RECIPE.changed(anneal=False, warm_up_share=0), 0) == 1


def test_changes_are_parsed_and_checked():
    assert RECIPE.changed(**parse_changes(["batch=4", "anneal:=false"])).batch == 4
    with pytest.raises(SettingsError, match=r"no setting 'bach'.* batch=32,"):
        RECIPE.changed(**parse_changes(["bach=4"]))
    with pytest.raises(SettingsError, match=r"^the settings are .* rounds=4,"):
        RECIPE.changed(**parse_changes(["help"]))


def test_statistics_beyond_half_precision_are_stored_whole(tmp_path):
    module = torch.nn.Sequential(line(), torch.nn.BatchNorm1d(1))
    module[1].running_var.fill_(1e6)
    write_weights(module, tmp_path / "weights")
    stored = load_file(tmp_path / "weights")
    assert (stored["0.weight"].dtype, stored["1.running_var"].item()) == (torch.float16, 1e6)
