name: Closing Balance
source: Juryroom demo contest
