"""The registry of ensembles. Columns, help texts and the choices of headline follow from it."""

from scoring.ranking.ensembles.absolute import ABSOLUTE
from scoring.ranking.ensembles.base import Ensemble
from scoring.ranking.ensembles.guarded import GUARDED_ENSEMBLE
from scoring.ranking.ensembles.relative import RELATIVE

__all__ = ["ABSOLUTE", "ENSEMBLES", "Ensemble"]

ENSEMBLES: dict[str, Ensemble] = {
    ensemble.id: ensemble for ensemble in (GUARDED_ENSEMBLE, ABSOLUTE, RELATIVE)
}
