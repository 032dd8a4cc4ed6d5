// Writes cpu.pb.gz and heap.pb.gz, with recursion and an inlined function.
package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
)

var sink uint32
var kept [64][]byte

func mix(x uint32) uint32 { return (x ^ x>>13) * 2654435761 }

//go:noinline
func spin(rounds int) {
	for i := 0; i < rounds; i++ {
		sink = mix(sink + 1)
	}
}

func fib(n uint32) uint32 {
	if n < 2 {
		return n
	}
	return fib(n-1) + fib(n-2)
}

//go:noinline
func keep() {
	for i := range kept {
		kept[i] = make([]byte, 1<<16)
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func create(name string) *os.File {
	file, err := os.Create(name)
	check(err)
	return file
}

func main() {
	runtime.MemProfileRate = 1
	debug.SetGCPercent(-1) // or the collector's own allocations are charged to keep
	check(pprof.StartCPUProfile(create("cpu.pb.gz")))
	spin(150000000)
	sink += fib(37)
	pprof.StopCPUProfile()
	keep()
	runtime.GC()
	check(pprof.WriteHeapProfile(create("heap.pb.gz")))
}
