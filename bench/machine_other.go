//go:build !linux

package main

import "os"

func peakRSS(*os.ProcessState) int64 { return 0 }

func cpuModel() string { return "" }
