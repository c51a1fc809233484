name: Low Bridges
source: Juryroom demo contest
