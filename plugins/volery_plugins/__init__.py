"""Volery's own optimizers and its adapters, registered as any plugin's would be."""

from volery import hookimpl


@hookimpl
def volery_optimizers() -> dict[str, str]:
    return {
        "ssa": "volery_plugins.ssa:SparrowSearch",
        "mssa": "volery_plugins.mssa:LevyCaptureSparrowSearch",
        "pso": "volery_plugins.pso:ParticleSwarm",
        "sspso": "volery_plugins.sspso:SubSwarmPSO",
        "aco": "volery_plugins.aco:PheromoneSetColony",
        "random": "volery_plugins.random_search:RandomSearch",
        "lshade": "volery_plugins.lshade:LShade",
        "jso": "volery_plugins.jso:JSO",
        "cmaes": "volery_plugins.adapters.cma:CMAES",
        "mealpy.*": "volery_plugins.adapters.mealpy:discover",
        "pyswarms.*": "volery_plugins.adapters.pyswarms:discover",
        "scipy.*": "volery_plugins.adapters.scipy:discover",
        "minion.*": "volery_plugins.adapters.minion:discover",
    }
