#include <algorithm>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <vector>

int main() {
    int n;
    std::cin >> n;
    std::vector<std::pair<double, double>> poles(n);
    for (auto &[x, h] : poles) std::cin >> x >> h;
    std::sort(poles.begin(), poles.end());
    double length = 0;
    for (int i = 1; i < n; i++)
        length += std::hypot(poles[i].first - poles[i - 1].first,
                             poles[i].second - poles[i - 1].second);
    std::printf("%.7f\n", length);
}
