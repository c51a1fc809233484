#include <iostream>
#include <vector>

using Matrix = std::vector<std::vector<long long>>;
constexpr long long MODULUS = 1'000'000'007;

Matrix multiply(const Matrix &a, const Matrix &b) {
    Matrix product(a.size(), std::vector<long long>(b.size()));
    for (size_t i = 0; i < a.size(); i++)
        for (size_t j = 0; j < b.size(); j++)
            for (size_t l = 0; l < b.size(); l++)
                product[i][l] = (product[i][l] + a[i][j] * b[j][l]) % MODULUS;
    return product;
}

int main() {
    long long n, k, r;
    std::cin >> n >> k >> r;
    // State i counts the arches that end in a run of exactly i + 1 balloons.
    Matrix arches(1, std::vector<long long>(r)), step(r, std::vector<long long>(r));
    arches[0][0] = k;
    for (int i = 0; i < r; i++) {
        step[i][0] = k - 1;
        if (i + 1 < r) step[i][i + 1] = 1;
    }
    for (n--; n; n /= 2, step = multiply(step, step))
        if (n % 2) arches = multiply(arches, step);
    long long total = 0;
    for (long long count : arches[0]) total += count;
    std::cout << total % MODULUS << '\n';
}
