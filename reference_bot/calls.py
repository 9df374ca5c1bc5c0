"""What teammates tell each other. Each is a topic for `DefusalBot.say`."""

from enum import IntEnum


class Topic(IntEnum):
    ATTACK_A = 0  # the bomb is going there, by the approach that starts at the place
    ATTACK_B = 1
    ENEMY = 2  # one is at the place
    ENEMIES = 3  # several are
    BOMB = 4  # it is planted at the place
    BROKE = 5  # the sender cannot have a rifle this round
