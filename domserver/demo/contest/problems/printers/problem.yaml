name: Print Run
source: Juryroom demo contest
