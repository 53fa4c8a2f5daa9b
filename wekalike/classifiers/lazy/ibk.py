"""Weka's lazy.IBk."""

from dataclasses import replace

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.exhibits import Exhibit, Facts
from wekalike.base.options import Option
from wekalike.base.ranges import inputs_in
from wekalike.base.specs import SpecOption
from wekalike.classifiers.lazy.search_specs import SEARCHES, SearchSpec
from wekalike.classifiers.lazy.voters import StoredInstances, Weighting
from wekalike.data.attribute import Kind
from wekalike.data.instances import Instance, Instances
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import OptionError

_KINDS: tuple[Kind, ...] = "numeric", "nominal", "date"


class IBk(Classifier):
    """Predicts from the k training rows that are nearest, and from all that tie with the k-th.

    Numbers are scaled to their training range, and two labels differ by 0 or 1. A neighbour's vote is its
    weight w, or w / (d + 0.001) with -I, or w·(1 − d) with -F, where d is the distance over √inputs. Each
    class starts from 1 / rows votes. A numeric class gets the mean of the neighbours, weighted by the votes.

    The model is the training rows, so a saved model holds them all. Unlike in Weka, a test row never widens
    the ranges, dates count as numbers, and no vote is negative.

    >>> import wekalike
    >>> model = IBk(k=10, choose_k=True)
    >>> model.buildClassifier(wekalike.read("datasets/iris.arff"))
    >>> str(model).splitlines()[1]
    'using 6 nearest neighbour(s) for classification'
    """

    # No rows are needed at first, since updateClassifier can bring them.
    capabilities = Capabilities(attributes=_KINDS, classes=_KINDS, minimum_rows=0)
    extremes_matter = True
    skipped_checks = (("weights", "as in Weka, a row is one neighbour whatever its weight"),)

    k = Option(1, "-K", "The number of neighbours.", minimum=1)
    window_size = Option(0, "-W", "Keep only the last N training rows; 0 keeps all.", minimum=0)
    choose_k = Option(False, "-X", "Choose the number of neighbours, up to -K, by leave-one-out.")
    mean_squared = Option(False, "-E", "With -X and a numeric class, minimise the squared error.")
    inverse_distance = Option(False, "-I", "Weight neighbours by the inverse of their distance.")
    similarity = Option(False, "-F", "Weight neighbours by 1 minus their distance.")
    search = SpecOption[SearchSpec](
        SEARCHES, "-A", 'The search, whose own -A is the distance: "LinearNNSearch -A ManhattanDistance".'
    )

    learned: StoredInstances

    def used_columns(self, data: Instances) -> Instances:
        """Mark the inputs outside the distance's range as ignored. The range counts ids too, as users do."""
        distance, header = IBk.search.parsed(self.search).distance_spec(), data.header
        compared = inputs_in(distance.attributes, header, distance.invert)
        used = super().used_columns(data)
        if len(compared) == len(header.inputs()):
            return used
        others = {header.names[at] for at in header.inputs()} - {header.names[at] for at in compared}
        ignored = {used.header.position(name): used.attribute(name).with_role("ignored") for name in others}
        return used.derive(used.header.replacing(ignored))

    def buildClassifier(self, data: Instances) -> None:
        """Keep a copy of the rows that have a class."""
        if len(data):
            replace(self.capabilities, minimum_rows=1).testWithFail(data, self.title())
        search = IBk.search.parsed(self.search)
        distance = search.distance_spec()
        voters = StoredInstances(
            rows=data.labelled()[-self.window_size :],
            window=self.window_size,
            squared=distance.squared,
            normalize=distance.normalize,
            skip_identical=search.skips_identical(),
            weighting=self._weighting(),
            most_k=self.k,
            error="squared" if self.mean_squared else "absolute",
            chooses_k=self.choose_k,
            chosen_k=None,
        )
        voters.search  # noqa: B018  It refuses infinite values, which should not wait for a prediction.
        self.learned = replace(voters, chosen_k=voters.k) if self.choose_k else voters

    def _weighting(self) -> Weighting:
        if self.inverse_distance and self.similarity:
            raise OptionError("IBk takes inverse_distance (-I) or similarity (-F), but not both")
        return "inverse-distance" if self.inverse_distance else "similarity" if self.similarity else "equal"

    def updateClassifier(self, instance: Instance | Instances) -> None:
        """Add a row, or several, to a trained model. Rows without a class are passed over.

        The ranges follow the rows that are kept, and -X chooses again at the next prediction.
        """
        new = self.matched(instance.as_instances() if isinstance(instance, Instance) else instance)
        self.capabilities.test_rows(new, self.title())
        self.learned = self.learned.with_rows(new.labelled())

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Let each row's neighbours vote."""
        return self.learned.predict(data.store)

    def exhibits(self) -> list[Exhibit]:
        """Return the number of neighbours and of kept rows."""
        return [Facts({"neighbours": self.learned.k, "stored_rows": len(self.learned.rows)})]

    def toString(self) -> str:
        """Return Weka's description."""
        voters = self.learned
        if not len(voters.rows):
            return "IBk has no training rows yet.\n"
        weighted = "" if voters.weighting == "equal" else f" {voters.weighting}-weighted"
        window = f"using a maximum of {voters.window} (windowed) training instances\n" * bool(voters.window)
        return (
            "IB1 instance-based classifier\n"
            f"using {voters.k}{weighted} nearest neighbour(s) for classification\n{window}"
        )
