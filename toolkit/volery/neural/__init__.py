"""Swarm-started networks: the network, its loss over a population, trainers and estimators."""
