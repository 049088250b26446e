"""The parts of a Cox model. `compendium.stats.survival` puts them together."""
