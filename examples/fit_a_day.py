"""Fits a parabola to a day of readings that are stamped in Unix time, so its three columns are nearly parallel."""

import numpy as np

import plumbline as pl


def main() -> None:
    hours = np.arange(24 * 60) / 60
    readings = 8 + hours - hours**2 / 24 + 0.05 * np.sin(60 * hours)
    powers = np.vander(1.7e9 + 3600 * hours, 3)

    x, _, rank, _ = np.linalg.lstsq(powers, readings)
    print(f"numpy.linalg.lstsq: rank {rank}, typical residual {np.std(powers @ x - readings):.3f}")

    fit = pl.lstsq(powers, readings)
    print(f"plumbline.lstsq: rank {fit.rank}, typical residual {np.std(powers @ fit.x - readings):.3f}")
    print(f"coefficients {fit.x}, with a relative error of at most {fit.error_bound:.1e}")


if __name__ == "__main__":
    main()
