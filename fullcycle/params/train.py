"""Which models are tried, and how hard."""

from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    field_validator,
)
from pydantic import PositiveInt as Count

from fullcycle.errors import suggestion
from fullcycle.params.fairness import Fairness
from fullcycle.params.section import Names, Section, Share, as_list

FAMILIES = ("linear", "kernel", "boosting", "forest", "mlp", "cnn", "pretrained")
Effort = Literal["fast", "balanced", "best"]
Sizes = Annotated[list[Count], BeforeValidator(as_list)]


class Linear(Section):
    penalty: Literal["l1", "l2"] = "l2"
    """L1 drives the weights of useless features to zero."""
    strength: PositiveFloat | None = None
    """How hard weights are penalised. Chosen on dev rows unless set."""
    degree: int = Field(default=1, ge=1, le=3)
    """Add the products of up to this many number columns."""
    buckets: NonNegativeInt = 0
    """Also cut each number into this many buckets of equal size."""
    crosses: list[Names] = Field(default_factory=list)
    """Lists of columns whose buckets or categories are crossed: `[[latitude, longitude]]`."""
    pca: float | None = Field(default=None, gt=0, lt=1)
    """Project the numbers on the components that retain this share of their variance."""


class Kernel(Section):
    sharpness: PositiveFloat | None = None
    """Likeness falls by e to this power between typical rows. Chosen on dev rows unless set."""
    strength: PositiveFloat | None = None
    """How hard weights are penalised. Chosen on dev rows unless set."""


class Boosting(Section):
    leaves: int | None = Field(default=None, ge=2, le=4096)
    """Leaves in each tree. Chosen on dev rows unless set."""
    learning_rate: PositiveFloat | None = None
    """By default the effort and the number of rows choose."""
    rounds: Count = 3000
    """The most trees for each output. Training stops earlier once dev rows stop gaining."""
    min_leaf_rows: Count | None = None
    """The fewest rows in a leaf. By default 5 to 20, and fewer for small data."""
    l2: NonNegativeFloat = 1.0
    """The penalty on leaf values."""
    feature_share: float | None = Field(default=None, gt=0, le=1)
    """The share of features that each split may look at. Chosen on dev rows unless set."""


class Forest(Section):
    trees: Count = 100
    """How many trees vote."""
    min_leaf_rows: Count | None = None
    """The fewest rows in a leaf. By default it grows with the data, which bounds the size."""


class Network(Section):
    dropout: float = Field(default=0.1, ge=0, lt=1)
    """The share of units dropped in training."""
    l2: NonNegativeFloat = 0.0
    """The penalty on weights."""
    batch_norm: bool = True
    """Normalise each layer's inputs."""
    learning_rate: PositiveFloat = 0.003
    """Adam's highest step size. It warms up to this, then decays."""
    batch_size: Count | None = None
    """By default it grows with the data."""
    epochs: Count | None = None
    """The most passes over the data. By default the effort and the number of rows choose."""
    patience: Count = 8
    """Stop after this many epochs without a gain on dev rows."""


class Mlp(Network):
    layers: Sizes = Field(default_factory=lambda: [128, 64])
    """Units in each hidden layer."""


class Cnn(Network):
    filters: Sizes = Field(default_factory=list)
    """Filters in each block. By default blocks are added until the input is small."""
    patience: Count = 20
    """Stop after this many epochs without a gain on dev rows."""
    dropout: float = Field(default=0.25, ge=0, lt=1)
    """The share of units dropped in training."""


class Pretrained(Section):
    model: str | None = None
    """A Hugging Face name, a local folder, or one of the project's versions, such as `v3`."""
    fine_tune: bool = False
    """Also try training the whole image network, not only a new head."""
    learning_rate: PositiveFloat = 1e-4
    """Adam's highest step size in fine-tuning."""
    epochs: Count | None = None
    """The most passes over the data, in fine-tuning or for the network that reads many texts."""


class Threshold(Section):
    min_precision: Share | None = None
    """Find as many positives as this precision allows."""
    min_recall: Share | None = None
    """Be as precise as this recall allows."""
    false_positive_cost: PositiveFloat | None = None
    """What a false alarm costs. The other cost is 1 unless set."""
    false_negative_cost: PositiveFloat | None = None
    """What a miss costs. The other cost is 1 unless set."""


class Train(Section):
    effort: Effort = "balanced"
    """How much work goes into the search and the diagnosis."""
    models: Names = Field(default_factory=list)
    """Families to try, or your own `module:name`. By default the input and the effort choose."""
    seed: NonNegativeInt = 0
    """The same data, settings and seed give the same model on the same machine."""
    cross_validate: bool | None = None
    """Hold out each part of the non-test rows in turn. By default, where it is cheap."""
    without: Names = Field(default_factory=list)
    """Features that the model does without. Unlike `data.ignore`, it leaves the split as it is."""
    input: Literal["table", "signal"] | None = None
    """Whether number columns are the steps of one series. Inferred unless set."""
    image_size: int = Field(default=64, ge=4, le=256)
    """Larger images are reduced to about this side for networks that start from nothing."""
    threshold: Threshold = Field(default_factory=Threshold)
    fairness: Fairness = Field(default_factory=Fairness)
    linear: Linear = Field(default_factory=Linear)
    kernel: Kernel = Field(default_factory=Kernel)
    boosting: Boosting = Field(default_factory=Boosting)
    forest: Forest = Field(default_factory=Forest)
    mlp: Mlp = Field(default_factory=Mlp)
    cnn: Cnn = Field(default_factory=Cnn)
    pretrained: Pretrained = Field(default_factory=Pretrained)

    def resets(self, family: str) -> dict[str, Any]:
        """The changes, by dotted names, that give a family its default settings back."""
        own, usual = getattr(self, family), getattr(Train(), family)
        return {f"train.{family}.{name}": v for name, v in usual if getattr(own, name) != v}

    @field_validator("models")
    @classmethod
    def _refuse_unknown_families(cls, names: list[str]) -> list[str]:
        for name in names:
            if name not in FAMILIES and ":" not in name:
                raise ValueError(f"there is no model family {name!r}. {suggestion(name, FAMILIES)}")
        return names
