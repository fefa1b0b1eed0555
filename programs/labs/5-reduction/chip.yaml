# Kepler brought the shuffle. Two of its SMs are kept busy by a small array.
name: small-kepler
extends: kepler
sm.count: 2
