// Tries every order.
#include <algorithm>
#include <iostream>
#include <string>

int main() {
    std::string seats;
    std::cin >> seats;
    std::sort(seats.begin(), seats.end());
    do {
        if (std::adjacent_find(seats.begin(), seats.end()) == seats.end()) {
            std::cout << seats << '\n';
            return 0;
        }
    } while (std::next_permutation(seats.begin(), seats.end()));
    std::cout << "impossible\n";
}
