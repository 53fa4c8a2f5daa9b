"""SMO's kernels, under Weka's names and with Weka's flags."""

from typing import ClassVar

import numpy as np

from wekalike.base.options import Option
from wekalike.base.specs import Spec, SpecOption
from wekalike.classifiers.functions.svm.vectors import Vectors
from wekalike.java.numbers import java_double
from wekalike.runtime.arrays import Floats

# Kernel values that are used once are made in blocks of this many, which stay in the processor's cache.
BLOCK_CELLS = 100_000


def _cache_size() -> Option[int]:
    return Option(250007, "-C", "The size of Weka's cache. It has no effect here.", minimum=-1)


class KernelFunction(Spec):
    """A similarity K(x, y) that is a dot product in some space."""

    package = "weka.classifiers.functions.supportVector"
    idle_flags: ClassVar[dict[str, int]] = {"-output-debug-info": 0, "-no-checks": 0}

    def matrix(self, rows: Vectors, columns: Vectors) -> Floats:
        """Return K for each of ``rows`` with each of ``columns``."""
        raise NotImplementedError

    def description(self) -> str:
        """Return Weka's line for the printed model."""
        raise NotImplementedError

    def is_linear(self) -> bool:
        """Tell whether K is the plain dot product, so that a machine reduces to a weight per column."""
        return False


class PolyKernel(KernelFunction):
    """(x·y)^E, or (x·y + 1)^E."""

    exponent = Option(1.0, "-E", "The exponent.", above=0)
    lower_order = Option(False, "-L", "Add 1 to the dot product, which brings in the lower-order terms.")
    cache_size = _cache_size()

    def matrix(self, rows: Vectors, columns: Vectors) -> Floats:
        """Return the kernel. The linear one is taken about the origin, which moves only the intercept."""
        products = rows.dots(columns)
        if not self.is_linear():
            products += rows.origin_terms()[:, None] + self.lower_order
            products += columns.origin_terms()
            products **= self.exponent
        return products

    def description(self) -> str:
        """Name the linear kernel as such."""
        power = java_double(self.exponent)
        if self.exponent == 1:
            return f"Linear Kernel{self._order()}: K(x,y) = <x,y>{' + 1' * self.lower_order}"
        return (
            f"Poly Kernel{self._order()}: K(x,y) = {'(<x,y> + 1)' if self.lower_order else '<x,y>'}^{power}"
        )

    def _order(self) -> str:
        return " with lower order" * self.lower_order

    def is_linear(self) -> bool:
        """Tell whether the exponent is 1, and nothing is added."""
        return self.exponent == 1 and not self.lower_order


class NormalizedPolyKernel(PolyKernel):
    """P(x, y) / √(P(x, x)·P(y, y)) for the polynomial kernel P, or 0 for a row of length 0."""

    def matrix(self, rows: Vectors, columns: Vectors) -> Floats:
        """Return the kernel."""
        products = super().matrix(rows, columns)
        products *= self._inverse_lengths(rows)[:, None]
        products *= self._inverse_lengths(columns)
        return products

    def _inverse_lengths(self, vectors: Vectors) -> Floats:
        own = vectors.squares + 2 * vectors.origin_terms() + self.lower_order
        is_positive = own > 1e-12 * vectors.squares  # A row of zeros comes out as rounding error.
        return np.where(is_positive, np.where(is_positive, own, 1) ** (-self.exponent / 2), 0)

    def description(self) -> str:
        """Spell out the quotient."""
        power = java_double(self.exponent)
        xy, xx, yy = (f"(<{pair}>+1)" if self.lower_order else f"<{pair}>" for pair in ("x,y", "x,x", "y,y"))
        quotient = f"{xy}^{power}/({xx}^{power}*{yy}^{power})^(1/2)"
        return f"Normalized Poly Kernel{self._order()}: K(x,y) = {quotient}"

    def is_linear(self) -> bool:
        """It never is."""
        return False


class RBFKernel(KernelFunction):
    """exp(−G·‖x − y‖²)."""

    cache_size = _cache_size()
    gamma = Option(0.01, "-G", "How quickly the similarity falls with distance.", minimum=0)

    def matrix(self, rows: Vectors, columns: Vectors) -> Floats:
        """Return the kernel."""
        exponents = rows.squared_distances(columns)
        exponents *= -self.gamma
        return np.exp(exponents, out=exponents)

    def description(self) -> str:
        """Give gamma."""
        return f"RBF Kernel: K(x,y) = exp(-{java_double(self.gamma)}*(x-y)^2)"


class Puk(KernelFunction):
    """The Pearson VII kernel, (1 + 4·(2^(1/ω) − 1)·‖x − y‖² / σ²)^−ω."""

    omega = Option(1.0, "-O", "The shape of the peak, ω.", minimum=0.01)
    sigma = Option(1.0, "-S", "The width of the peak, σ.", above=0)
    cache_size = _cache_size()

    def matrix(self, rows: Vectors, columns: Vectors) -> Floats:
        """Return the kernel."""
        values = np.maximum(rows.squared_distances(columns), 0)
        values *= 4 * (2 ** (1 / self.omega) - 1) / self.sigma / self.sigma
        values += 1
        values **= -self.omega
        return values

    def description(self) -> str:
        """Give the name alone, as Weka does."""
        return "Puk kernel"


KERNEL_OPTION = SpecOption[KernelFunction](
    [PolyKernel, NormalizedPolyKernel, RBFKernel, Puk], "-K", 'The kernel, such as "RBFKernel -G 0.1".'
)
