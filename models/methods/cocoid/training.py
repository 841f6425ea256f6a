from models.methods.cocoid import Parameters
from models.methods.cocoid.guided import GuidedCoCoID
from models.methods.cocoid.published import CoCoID
from models.methods.finetuning.fitting import fine_tune
from models.methods.interface import Learned, Task


def fit(task: Task, parameters: Parameters) -> Learned:
    return fine_tune(task, parameters, GuidedCoCoID if parameters.guided else CoCoID)
