"""What the Model panel and the command line say about pruning."""

from treeviz.engine.evaluation.auto_pruning import FEWEST_ROWS, most_leaves, prunes_itself
from treeviz.engine.fitting import Fit
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.tree.tree import Stop


def pruning_note(fit: Fit) -> str | None:
    """What automatic pruning did, where it is in use."""
    model = fit.model
    if fit.study.model is not None or not isinstance(model, TreeModel):
        return None
    if not prunes_itself(fit.trainer.settings(fit.study.recipe)):
        return None
    if fit.provisional:
        return "A first look, while cross-validation chooses the pruning."
    if len(fit.data) < FEWEST_ROWS:
        return f"Not pruned: fewer than {FEWEST_ROWS} rows are too few to choose by."
    if model.settings["cp"] is None:
        return "No split clearly lowers the error. Those kept give better probabilities."
    if len(model.tree) == 1:
        return "No split did better than none on held-out rows."
    most = most_leaves(fit.data)
    capped = f", from trees of up to {most} leaves" if len(model.tree.leaves) > 0.8 * most else ""
    return f"Cross-validation chose {model.settings['cp']:g}{capped}."


def limited_by_pruning(fit: Fit) -> bool:
    """Whether pruning, and not the depth limit, keeps the tree from going deeper."""
    model = fit.model
    if fit.study.model is not None or not isinstance(model, TreeModel):
        return False
    if model.settings.get("cp") is None and not model.settings.get("pruned"):
        return False
    limit = fit.trainer.settings(fit.study.recipe).get("max_depth")
    if limit is not None and model.tree.depth.max() >= limit:
        return False
    return bool((model.tree.stop == Stop.PRUNED).any()) or model.settings.get("max_depth") != limit
