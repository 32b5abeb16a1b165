"""Beyond the tables: other readings of the papers, controls, baselines, and their claims."""

from reproduce import baselines, claims, controls, readings


def main() -> None:
    readings.main()
    controls.main()
    baselines.main()
    claims.main()


if __name__ == "__main__":
    main()
