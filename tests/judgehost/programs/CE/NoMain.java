class NoMain { void main(int number) {} }
