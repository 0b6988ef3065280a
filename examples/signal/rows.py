"""Noisy major and minor chords. A column of file contents is read as sound."""

import io

import numpy as np
import soundfile

RATE = 8000
SEMITONES = {"major": [0, 4, 7], "minor": [0, 3, 7]}


def clip(chord, rng):
    seconds = np.arange(int(RATE * rng.uniform(0.3, 0.6))) / RATE
    pitches = rng.choice([880, 988, 1175]) * 2 ** (np.array(SEMITONES[chord]) / 12)
    sound = np.sin(2 * np.pi * np.outer(seconds, pitches)).mean(axis=1) * np.exp(-4 * seconds)
    noisy = 0.6 * sound + rng.normal(0, 0.08, len(sound))
    soundfile.write(stream := io.BytesIO(), noisy, RATE, format="WAV")
    return stream.getvalue()


def load():
    rng = np.random.default_rng(0)
    return [{"audio": clip(chord, rng), "chord": chord} for chord in [*SEMITONES] * 150]
