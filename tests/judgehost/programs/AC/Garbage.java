// Recurses deeply, holds over half of the memory limit in one array, and churns through more.
public class Garbage {
    static byte[] latest;

    static int descend(int depth) {
        return depth == 0 ? 0 : descend(depth - 1) + 1;
    }

    public static void main(String[] args) {
        byte[] large = new byte[140 << 20];
        for (int i = 0; i < 500; i++) latest = new byte[1 << 20];
        java.util.Scanner in = new java.util.Scanner(System.in);
        System.out.println(in.nextInt() + in.nextInt() + large[5] + descend(200000) - 200000);
    }
}
