package spelling

// Differences counts the positions at which two strings differ. Those that only the longer has count too.
func Differences(a, b string) int {
	count := max(len(a), len(b))
	for i := range min(len(a), len(b)) {
		if a[i] == b[i] {
			count--
		}
	}
	return count
}
