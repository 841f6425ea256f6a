from models.methods.cdac_plus import Parameters
from models.methods.cdac_plus.guided import GuidedCDACPlus
from models.methods.cdac_plus.published import CDACPlus
from models.methods.finetuning.fitting import fine_tune
from models.methods.interface import Learned, Task


def fit(task: Task, parameters: Parameters) -> Learned:
    return fine_tune(task, parameters, GuidedCDACPlus if parameters.guided else CDACPlus)
