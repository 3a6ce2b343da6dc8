# The public names. __init__.py reads this file, and needs one relative import for each.
# ruff: noqa: TID252
from .analysis.contract import Analysis as Analysis
from .analysis.contract import AnalysisParams as AnalysisParams
from .analysis.contract import Column as Column
from .analysis.data import Data as Data
from .analysis.results import Figure as Figure
from .analysis.results import Result as Result
from .analysis.tables import Table as Table
from .api.analyses import analyze as analyze
from .api.analyses import stats as stats
from .api.records import Records as Records
from .api.records import open_data as open_data
from .api.study import OpenStudy as OpenStudy
from .api.study import open_study as open_study
from .core.errors import UserError as UserError
from .core.params import Params as Params
from .core.stream import Stream as Stream
from .protocols.items import Choice as Choice
from .protocols.items import Likert as Likert
from .stimuli.camera import Camera as Camera
from .stimuli.controls import Controls as Controls
from .stimuli.geometry.model import Mesh as Mesh
from .stimuli.geometry.model import Model as Model
from .stimuli.geometry.shapes import box as box
from .stimuli.geometry.shapes import cylinder as cylinder
from .stimuli.geometry.shapes import sphere as sphere
from .stimuli.pose import Pose as Pose
from .stimuli.scene import Scene as Scene
from .study.stage import Stage as Stage
from .study.task import Task as Task

__version__: str
