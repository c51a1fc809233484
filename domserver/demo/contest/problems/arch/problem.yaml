name: Balloon Arch
source: Juryroom demo contest
