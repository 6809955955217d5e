package views

// An iconShape is the outline of an icon, as an SVG path on a 16 by 16 grid.
type iconShape string

const (
	iconFirst    iconShape = "M3.5 3v10M12 3 7 8l5 5"
	iconPrevious iconShape = "M10.5 3l-5 5 5 5"
	iconNext     iconShape = "M5.5 3l5 5-5 5"
	iconLast     iconShape = "M12.5 3v10M4 3l5 5-5 5"
	iconPlay     iconShape = "M4.5 2.5v11l9-5.5z"
	iconPause    iconShape = "M5 3v10M11 3v10"
	iconDown     iconShape = "M4 6l4 4 4-4"
	iconPlus     iconShape = "M8 3v10M3 8h10"
	iconClose    iconShape = "M4 4l8 8M12 4l-8 8"
	iconEdit     iconShape = "M2.5 13.5l.8-3.3L11 2.5 13.5 5l-7.7 7.7z"
	iconWithout  iconShape = "M8 2a6 6 0 100 12A6 6 0 008 2zM3.8 12.2l8.4-8.4"
	iconStop     iconShape = "M2 4h8l4 4-4 4H2z"
	iconReduce   iconShape = "M2 8h4M4 6l2 2-2 2M14 8h-4M12 6l-2 2 2 2"
	iconRange    iconShape = "M3 3v10M13 3v10M3 8h10"
	iconWiden    iconShape = "M5 5 2 8l3 3M11 5l3 3-3 3M2 8h12"
	iconTheme    iconShape = "M8 2a6 6 0 100 12A6 6 0 008 2zM8 2v12M8 5h4.5M8 8h6M8 11h4.5"
	iconBook     iconShape = "M8 4.5c-1.5-1.2-3.5-1.5-6-1.5v9.5c2.5 0 4.5.3 6 1.5 1.5-1.2 3.5-1.5 6-1.5V3" +
		"c-2.5 0-4.5.3-6 1.5zM8 4.5V14"
	iconPresent iconShape = "M2 2.5h12v8H2zM8 10.5v3M5 13.5h6"
	iconKeys    iconShape = "M1.5 4h13v8.5h-13zM4.5 7h.01M8 7h.01M11.5 7h.01M5 10h6"
)
