name: Bunting
source: Juryroom demo contest
validator_flags: float_tolerance 1e-6
