// The number of pages does not fit in an int, so parsing it throws.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

public class SmallNumbers {
    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        long wanted = Integer.parseInt(in.readLine().split(" ")[1]);
        String[] words = in.readLine().split(" ");
        long[] periods = new long[words.length];
        for (int i = 0; i < words.length; i++) periods[i] = Long.parseLong(words[i]);

        long tooSoon = 0, enough = wanted * periods[0];
        while (enough - tooSoon > 1) {
            long time = (tooSoon + enough) / 2, pages = 0;
            // Stopping early keeps the count from overflowing.
            for (int i = 0; i < periods.length && pages < wanted; i++) pages += time / periods[i];
            if (pages >= wanted) enough = time;
            else tooSoon = time;
        }
        System.out.println(enough);
    }
}
