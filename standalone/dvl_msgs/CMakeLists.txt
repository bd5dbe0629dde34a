cmake_minimum_required(VERSION 3.16)
project(dvl_msgs)
include(../interfaces.cmake)
