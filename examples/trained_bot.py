"""Plays the policy that train_ppo.py saved beside it. It needs NumPy, and not PyTorch."""

from pathlib import Path

import numpy as np

from fusewire.training import Interface, PolicyBot

HERE = Path(__file__).parent


class Trained(PolicyBot):
    interface = Interface.load(HERE / "interface.json")

    def on_start(self):
        arrays = list(np.load(HERE / "weights.npz").values())
        self.layers = list(zip(arrays[::2], arrays[1::2], strict=True))
        self.chance = np.random.default_rng(self.briefing.seed)

    def policy(self, observation):
        *hidden, (weights, biases) = self.layers
        for inner, bias in hidden:
            observation = np.tanh(inner @ observation + bias)
        # The largest logit after Gumbel noise is a draw from the softmax, as in training.
        logits = weights @ observation + biases + self.chance.gumbel(size=len(biases))
        return [part.argmax() for part in np.split(logits, self.interface.choices.cumsum()[:-1])]
