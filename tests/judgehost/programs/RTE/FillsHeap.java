public class FillsHeap {
    public static void main(String[] args) {
        java.util.List<long[]> kept = new java.util.ArrayList<>();
        while (true) kept.add(new long[1 << 17]);
    }
}
