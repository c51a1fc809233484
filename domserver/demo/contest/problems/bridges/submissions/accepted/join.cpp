// Open the roads from the highest bridge down, until the workshop and the hall are joined.
#include <algorithm>
#include <array>
#include <iostream>
#include <numeric>
#include <vector>

int main() {
    int n, m;
    std::cin >> n >> m;
    std::vector<std::array<int, 3>> roads(m);
    for (auto &[clearance, u, v] : roads) std::cin >> u >> v >> clearance;
    std::sort(roads.rbegin(), roads.rend());
    std::vector<int> parent(n + 1);
    std::iota(parent.begin(), parent.end(), 0);
    auto root = [&](int u) {
        while (parent[u] != u) u = parent[u] = parent[parent[u]];
        return u;
    };
    for (auto [clearance, u, v] : roads) {
        parent[root(u)] = root(v);
        if (root(1) == root(n)) {
            std::cout << clearance << '\n';
            return 0;
        }
    }
    std::cout << "0\n";
}
